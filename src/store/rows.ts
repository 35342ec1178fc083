import { posix } from "node:path";
import { DAY as DAY_MS } from "../base/time.ts";
import { DAY, datedPath, type IndexRange, idOfName, indexRange, MONTH, nameInFile, nameOf } from "./layout.ts";
import { findItem, inAllLayers, type Snapshot } from "./snapshot.ts";

/** A handoff as an index lists it, before any file has been read. */
export interface Row {
  readonly id: string;
  /** `<time>-<id>` */
  readonly name: string;
  /** What the layers hold under that name: one blob, unless they disagree. */
  readonly blobs: string[];
}

/** The rows of an index in all layers, newest first. Only the days that are asked for are read. */
export async function* walkRows(snapshot: Snapshot, { folder, prefix }: IndexRange, suffix = ""): AsyncGenerator<Row> {
  if (prefix !== undefined) yield* await rowsIn(snapshot, folder, prefix, suffix);
  else for await (const day of walkDays(snapshot, folder)) yield* await rowsIn(snapshot, day, "", suffix);
}

export async function listRows(snapshot: Snapshot, range: IndexRange): Promise<Row[]> {
  const rows: Row[] = [];
  for await (const row of walkRows(snapshot, range)) rows.push(row);
  return rows;
}

/** The rows within `reach` of a time, both in milliseconds: at most `most` on each side of it, newest first. */
export async function rowsAround(
  snapshot: Snapshot,
  time: number,
  reach: number,
  most: number,
): Promise<{ rows: Row[]; isCut: boolean }> {
  const nameAt = (at: number): string => nameOf({ created_at: new Date(at).toISOString(), id: "" });
  const [{ folder }, middle] = [indexRange({ all: true }), nameAt(time)];
  const side = async (direction: 1 | -1): Promise<Row[]> => {
    const rows: Row[] = [];
    for (let distance = 0; distance <= reach && rows.length <= most; distance += DAY_MS) {
      const day = await rowsIn(snapshot, posix.dirname(datedPath(folder, nameAt(time + direction * distance))));
      rows.push(...(direction > 0 ? day.reverse() : day).filter(({ name }) => name >= middle === direction > 0));
    }
    return rows;
  };
  const [after, before] = await Promise.all([side(1), side(-1)]);
  const rows = [...after.slice(0, most).reverse(), ...before.slice(0, most)];
  return { rows, isCut: rows.length < after.length + before.length };
}

/** The paths of the `YYYY-MM/DD` folders below a folder, newest first. */
async function* walkDays(snapshot: Snapshot, folder: string): AsyncGenerator<string> {
  // Names hold their date, so no two real folders are equal. A few forged ones could repeat each other without end.
  const seen = new Set<string>();
  for await (const month of subfolders(snapshot, folder, MONTH, seen)) {
    yield* subfolders(snapshot, month, DAY, seen);
  }
}

async function rowsIn(snapshot: Snapshot, folder: string, prefix = "", suffix = ""): Promise<Row[]> {
  const rows = new Map<string, Row>();
  for (const tree of await inAllLayers(snapshot, folder)) {
    tree.forEach((item, file) => {
      if (file.startsWith(prefix) && file.endsWith(suffix) && !item.isTree) addRow(rows, file, item.id);
    });
  }
  return [...rows.values()].sort(newestRowFirst);
}

function addRow(rows: Map<string, Row>, file: string, blob: string): void {
  const name = nameInFile(file);
  if (!name) return;
  const row = rows.get(name) ?? { id: idOfName(name), name, blobs: [] };
  if (!row.blobs.includes(blob)) row.blobs.push(blob);
  rows.set(name, row);
}

export function newestRowFirst(a: Row, b: Row): number {
  return a.name < b.name ? 1 : -1;
}

/** Newest first, less those whose content is in `seen`, to which they are added. */
async function* subfolders(snapshot: Snapshot, folder: string, shape: RegExp, seen: Set<string>) {
  const trees = await inAllLayers(snapshot, folder);
  const names = [...new Set(trees.flatMap((tree) => [...tree.keys()]))].filter((name) => shape.test(name));
  for (const name of names.sort().reverse()) {
    const unseen = trees.flatMap((tree) => tree.get(name)?.id ?? []).filter((id) => !seen.has(id));
    for (const id of unseen) seen.add(id);
    if (unseen.length > 0) yield `${folder}/${name}`;
  }
}

/** The rows of a dated index that the layers of `ours` have and those of `theirs` lack, newest first. Days that are equal are not read. */
export async function* rowsOnlyIn({ folder }: IndexRange, ours: Snapshot, theirs: Snapshot): AsyncGenerator<Row> {
  const treesOf = async (side: Snapshot, day: string): Promise<(string | undefined)[]> =>
    (await Promise.all(side.layers.map((layer) => findItem(side, layer, day)))).map((item) => item?.id);
  for await (const day of walkDays(ours, folder)) {
    const [ourTrees, theirTrees] = await Promise.all([treesOf(ours, day), treesOf(theirs, day)]);
    if (ourTrees.every((id) => id === undefined || theirTrees.includes(id))) continue;
    const known = new Set((await rowsIn(theirs, day)).map(({ name }) => name));
    yield* (await rowsIn(ours, day)).filter(({ name }) => !known.has(name));
  }
}
