import { writeCommits } from "../git/fast-import.ts";
import { moveRefs } from "../git/refs.ts";
import { askGit } from "../git/run.ts";
import { walkEntries } from "./find.ts";
import { linkedCommits } from "./links.ts";
import { withLocalStore } from "./local.ts";
import { type Attachment, notesAfter } from "./notes.ts";
import { NOTES_REF } from "./ref-names.ts";
import { onlyLayer } from "./snapshot.ts";
import { ownHandoffs, type Store } from "./store.ts";

const NOTES_CHECKED = 200;

/** The commits of this clone's newest handoffs, split by whether they have a note. */
export async function surveyNotes(store: Store): Promise<{ noted: Attachment[]; missing: Attachment[] }> {
  const own = ownHandoffs(store);
  const listing = (await askGit(store.repository, ["notes", "--ref", NOTES_REF, "list"])) ?? "";
  const commits = new Set(listing.split("\n").map((line) => line.split(" ")[1]));
  const survey = { noted: [] as Attachment[], missing: [] as Attachment[] };
  let checked = 0;
  for await (const record of walkEntries(own, { all: true })) {
    for (const commit of [...(record.head ? [record.head] : []), ...(await linkedCommits(own, record.id))]) {
      survey[commits.has(commit) ? "noted" : "missing"].push({ commit, record });
    }
    if (++checked === NOTES_CHECKED) break;
  }
  return survey;
}

/** Writes the missing notes again from the store, and tells whether there were any. */
export async function mendNotes(store: Store): Promise<boolean> {
  const { missing } = await surveyNotes(store);
  if (missing.length === 0) return false;
  await withLocalStore(store, async ({ layer, notes }) => {
    const files = await notesAfter(onlyLayer(store, layer), missing);
    const [tip] = await writeCommits(store.repository, [
      { parent: notes, commits: [{ subject: "Note handoffs", files }] },
    ]);
    return moveRefs(store.repository, [{ ref: NOTES_REF, from: notes, to: tip }]);
  });
  return true;
}
