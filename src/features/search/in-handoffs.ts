import { DOCUMENT } from "../../base/limits.ts";
import { shortId } from "../../base/text.ts";
import { titleOf } from "../../core/bundle/handoff.ts";
import { tipsOf } from "../../store/chains.ts";
import type { Entry } from "../../store/entry.ts";
import { findEntries, loadEntry } from "../../store/find.ts";
import { BUNDLES, indexPath } from "../../store/layout.ts";
import { unlessNotFetched } from "../../store/partial/not-fetched.ts";
import { blobsAt, readOrSkip } from "../../store/read.ts";
import { type Row, walkRows } from "../../store/rows.ts";
import { changesPath, rowsSince, verbatimPart } from "../../store/search.ts";
import type { Snapshot } from "../../store/snapshot.ts";
import type { Candidate, Conditions, SearchResult } from "./candidate.ts";
import { passagesOfBundle, skimBundle } from "./passages.ts";
import { Tally } from "./rank.ts";
import { snippetOf } from "./snippet.ts";

/** So many bundles are asked for at once, which spares a wait for each and bounds memory. */
const BATCH = 200;

export async function handoffCandidates(snapshot: Snapshot, conditions: Conditions): Promise<Candidate[]> {
  const rows = walkRows(snapshot, { folder: BUNDLES }, ".yaml");
  const candidates: Candidate[] = [];
  const batch: Row[] = [];
  const flush = async (): Promise<void> => {
    const found = await Promise.all(
      batch.splice(0).map((row) => unlessNotFetched(skim(snapshot, row, conditions), null)),
    );
    candidates.push(...found.filter((candidate) => candidate !== null));
  };
  for await (const row of conditions.since ? rowsSince(rows, conditions.since) : rows) {
    if (batch.push(row) === BATCH) await flush();
  }
  await flush();
  return candidates;
}

async function skim(snapshot: Snapshot, row: Row, conditions: Conditions): Promise<Candidate | null> {
  const { query, path = "." } = conditions;
  const tally = new Tally(query);
  let isUnreadable = false;
  for (const blob of row.blobs) {
    const yaml = (await snapshot.objects.read(blob, DOCUMENT.bytes))?.bytes?.toString() ?? "";
    isUnreadable ||= yaml === "";
    const text = yaml.normalize();
    if (!query.mayMatch(text) || (path !== "." && !yaml.includes(verbatimPart(path)))) continue;
    for (const passage of skimBundle(text)) tally.add(passage);
  }
  if (!tally.isComplete && !isUnreadable) return null;

  const blobs = await blobsAt(snapshot, indexPath({ all: true }, row.name));
  const entry = await loadEntry(snapshot, { ...row, blobs });
  // Reading it notes what is wrong with it.
  if (entry && isUnreadable) await readOrSkip(snapshot, entry);
  if (!entry || !tally.isComplete) return null;
  tally.add({ field: "title", text: entry.title.normalize() });
  const confirm = () => describe(snapshot, entry, conditions);
  return { kind: "handoff", at: entry.created_at, tally, tasks: [entry.task], confirm };
}

async function describe(snapshot: Snapshot, entry: Entry, { query, path }: Conditions): Promise<SearchResult | null> {
  const bundle = (await readOrSkip(snapshot, entry))?.bundle;
  if (!bundle || (path !== undefined && !changesPath(bundle, path))) return null;
  const snippet = snippetOf(passagesOfBundle(bundle), query);
  if (snippet === null) return null;
  // Such a task was begun by mistake, and its session has moved to another.
  if (tipsOf(await findEntries(snapshot, { task: entry.task }))[0]?.trigger === "absorbed") return null;
  const { id, created_at: at, provider } = entry;
  const command = `git handoff show ${shortId(id)}`;
  return { kind: "handoff", id, title: titleOf(bundle), at, snippet, provider, command };
}
