import type { IndexPlace } from "./layout.ts";
import { type Row, rowsIn, walkDays } from "./rows.ts";
import { findItem, type Layer, onlyLayer, type Snapshot } from "./snapshot.ts";

/** The rows of a dated index that `layer` has and `other` lacks, newest first. Days that are equal are not read. */
export async function* rowsOnlyIn(
  snapshot: Snapshot,
  { folder }: IndexPlace,
  layer: Layer | null,
  other: Layer | null,
): AsyncGenerator<Row> {
  if (!layer) return;
  for await (const day of walkDays(onlyLayer(snapshot, layer), folder)) {
    const [ours, theirs] = await Promise.all([layer, other].map((side) => side && findItem(snapshot, side, day)));
    if (ours?.id === theirs?.id) continue;
    const known = new Set((await rowsIn(onlyLayer(snapshot, other), day)).map(({ name }) => name));
    yield* (await rowsIn(onlyLayer(snapshot, layer), day)).filter(({ name }) => !known.has(name));
  }
}
