import { readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { HandoffError, reasonOf } from "../../base/errors.ts";
import { asObject, parseJson } from "../../base/json.ts";
import { shortId } from "../../base/text.ts";
import { type OwnFile, ownPath } from "../../git/own-files.ts";
import type { Entry } from "../../store/entry.ts";
import { readOrSkip } from "../../store/read.ts";
import { valueHolds } from "../../store/search.ts";
import type { Store } from "../../store/store.ts";
import { removeLentBriefs } from "../../workspace/lent-briefs.ts";

/**
 * Deletes the recorded runs and the saved briefs that repeat these handoffs, their sessions or this text. They lie
 * outside git's objects, and the next export of the same tree would take the runs up again.
 */
export async function removeSideFiles(store: Store, going: readonly Entry[], text: string | undefined): Promise<void> {
  const sessions = going.flatMap(({ session_id }) => session_id || []);
  const ends = await endsOfRuns(store, going);
  const holdsText = (value: unknown) => text !== undefined && valueHolds(value, text.toLowerCase());

  await removeWhere(store, "runs", (content) => {
    const run = asObject(parseJson(content));
    return (
      ends.has(Date.parse(String(run.at))) || sessions.includes(String(asObject(run.session).id)) || holdsText(run)
    );
  });
  const names = [...going.map(({ id }) => shortId(id)), ...sessions];
  await removeWhere(store, "briefs", (brief) => names.some((name) => brief.includes(name)) || holdsText(brief));
  // An agent reads its brief first of all, so none of these is still needed.
  removeLentBriefs(store.repository);
}

/** The millisecond in which a run ended tells it from the others. */
async function endsOfRuns(store: Store, entries: readonly Entry[]): Promise<Set<number>> {
  const ends = new Set<number>();
  for (const entry of entries) {
    const tests = (await readOrSkip(store, entry))?.bundle.tests ?? [];
    for (const { evidence, at } of tests) if (evidence === "observed" && at) ends.add(Date.parse(at));
  }
  return ends;
}

async function removeWhere({ repository }: Store, name: OwnFile, matches: (content: string) => boolean): Promise<void> {
  const folder = ownPath(repository, name);
  for (const file of await readdir(folder).catch(() => [])) {
    const path = join(folder, file);
    // Another process may have pruned it meanwhile.
    if (!matches(await readFile(path, "utf8").catch(() => ""))) continue;
    await rm(path, { force: true }).catch((cause: unknown) => {
      throw new HandoffError("write-failed", `Cannot delete ${path} (${reasonOf(cause)}).`, {
        hint: `No handoff was forgotten. Make it writable; in Codex's sandbox, start Codex with \`--add-dir ${repository.commonDir}\`.`,
        cause,
      });
    });
  }
}
