import type { Observation } from "../../base/diagnosis.ts";
import { plural } from "../../base/text.ts";
import type { Settings } from "../../config/settings.ts";
import type { Repository } from "../../git/repository.ts";
import { walkEntries } from "../../store/find.ts";
import { NOTES_REF, STORE_REF } from "../../store/layout.ts";
import { surveyNotes } from "../../store/notes.ts";
import { NotFetchedError } from "../../store/partial/not-fetched.ts";
import { readOrSkip } from "../../store/read.ts";
import { openStore } from "../../store/store.ts";

const BUNDLES_CHECKED = 20;
const MOST_FAULTS = 5;

export async function checkStore(
  repository: Repository,
  settings: Settings,
  mayFetch: boolean,
): Promise<Observation[]> {
  const store = await openStore(repository, settings, { mayFetch });
  let readable = 0;
  for await (const entry of walkEntries(store, { all: true })) {
    if ((await readOrSkip(store, entry)) && ++readable === BUNDLES_CHECKED) break;
  }
  const faults = [...store.skipped.values()].slice(0, MOST_FAULTS).map(
    (error): Observation => ({
      state: error instanceof NotFetchedError ? "note" : "fault",
      text: error.message,
      fix: error.hint,
    }),
  );
  if (store.locked) faults.push({ state: "note", text: store.locked.error.message, fix: store.locked.error.hint });
  if (readable === 0) return faults.length > 0 ? faults : [{ state: "ok", text: "This clone has no handoffs yet." }];
  const which = readable === BUNDLES_CHECKED ? `the ${readable} newest handoffs` : plural(readable, "handoff");
  const layers = store.layers
    .filter(({ decrypted }) => !decrypted)
    .map(({ remote }) => (remote === null ? "this clone's" : `${remote}'s`))
    .join(" and ");
  return [{ state: "ok", text: `Read and verified ${which} in ${layers} store.` }, ...faults];
}

export async function checkNotes(repository: Repository, settings: Settings): Promise<Observation[]> {
  // A store that cannot be read has its own finding.
  const store = await openStore(repository, settings).catch(() => null);
  if (!store || store.skipped.has(STORE_REF)) return [];
  const { noted, missing } = await surveyNotes(store);
  const count = (attachments: typeof noted) => plural(new Set(attachments.map(({ commit }) => commit)).size, "commit");
  if (missing.length > 0) {
    const text = `${NOTES_REF} lacks the note of ${count(missing)} with a handoff, so \`git log\` does not show it.`;
    return [{ state: "fault", text, fix: "Run `git handoff init`, which writes the notes again from the store." }];
  }
  if (noted.length === 0) return [{ state: "ok", text: "No commit has a handoff of this clone yet." }];
  return [{ state: "ok", text: `Found the notes of ${count(noted)}; \`git log --notes='handoff*'\` shows them.` }];
}
