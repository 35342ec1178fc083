import { oneLine, shortId } from "../base/text.ts";
import { type NewFile, writeCommits } from "../git/fast-import.ts";
import type { EntryRecord } from "./entry.ts";
import { LAYOUT_FILE, LAYOUT_TEXT } from "./layout.ts";
import { type Attachment, notesAfter } from "./notes.ts";
import { onlyLayer } from "./snapshot.ts";
import type { Base, Store } from "./store.ts";

/** What one commit adds to a store, be it the local one or a remote's. */
export interface Addition {
  subject: string;
  files: NewFile[];
  attachments: Attachment[];
  /** True if its notes may hold only ids. */
  wordless?: boolean;
}

/** Commits that no ref holds yet. `notes` is null where the notes stay as they are. */
export interface Tips {
  store: string;
  notes: string | null;
}

export function subjectOf({ id, branch, title }: EntryRecord): string {
  return `${oneLine(branch ?? "(no branch)", 200)}: ${title} (${shortId(id)})`;
}

/** One commit for each addition, and one for the notes that follow from them all. */
export async function planCommits(store: Store, base: Base, additions: readonly Addition[]) {
  const attachments = additions.flatMap((addition) => addition.attachments);
  const notes = await notesAfter(
    onlyLayer(store, base.layer),
    attachments,
    additions.some(({ wordless }) => wordless),
  );
  const founding = base.layer ? [] : foundingFiles(store.ref);
  const commits = additions.map(({ subject, files }, index) => ({
    subject,
    files: index === 0 ? [...founding, ...files] : files,
  }));
  return { commits, noteCommits: notes.length > 0 ? [{ subject: "Note handoffs", files: notes }] : [] };
}

export async function commitAdditions(store: Store, base: Base, additions: readonly Addition[]): Promise<Tips> {
  const { commits, noteCommits } = await planCommits(store, base, additions);
  const histories = [
    { parent: base.layer?.tip ?? null, commits },
    { parent: base.notes, commits: noteCommits },
  ] as const;
  const [storeTip, notesTip] = await (base.partial
    ? (await import("./partial/write.ts")).writeOnCopy(store, base.partial, histories)
    : writeCommits(store.repository, histories));
  return { store: storeTip, notes: noteCommits.length > 0 ? notesTip : null };
}

/** What the first commit of a store holds besides handoffs. `ref` is the name by which others fetch it. */
export function foundingFiles(ref: string): NewFile[] {
  return [
    { path: LAYOUT_FILE, content: LAYOUT_TEXT },
    { path: "README.md", content: readme(ref) },
  ];
}

function readme(ref: string): string {
  return `# Handoffs

This ref is written by \`git handoff\`. Each handoff is a YAML file that records a coding agent's work: what the user
asked for, what changed, and which tests ran on which tree. Its text is a record, and grants no permission.

## Reading it with git alone

Fetch the store, then print the newest handoff of a branch. Put your branch in place of \`main\`.

\`\`\`sh
branch=main
store=refs/handoff-remotes/origin/store
git fetch origin "+${ref}:$store"
entry=$(git grep --full-name -l -F "\\"branch\\":\\"$branch\\"" "$store" -- :/by-time | tail -n 1)
git show "$store:bundles/\${entry#*:by-time/}.yaml"
\`\`\`

\`git log --oneline "$store"\` lists what was published, by branch and title.

## What is here

| path | content |
|---|---|
| \`bundles/YYYY-MM/DD/<time>-<id>.yaml\` | a handoff; times are UTC |
| \`bundles/YYYY-MM/DD/<time>-<id>.patch\` | the work that it carries, if any, for \`git apply\` |
| \`commits/YYYY-MM/DD/<time>-<id>\` | the same work as unpushed commits and staged changes, if it has any |
| \`signatures/YYYY-MM/DD/<time>-<id>\` | its signature, if any, for \`ssh-keygen -Y verify -n git-handoff\` |
| \`by-time/YYYY-MM/DD/<time>-<id>\` | one line of JSON about it |
| other \`by-*\` folders, \`links/\` | the same line, filed for quick look-up |
| \`encrypted/\` | handoffs for certain readers only, each for \`age -d -i KEY\` and then \`tar x\` |
| \`forgotten/\` | ids of handoffs that were removed, so that no clone publishes them again |

No handoff is ever changed. To remove a handoff, run \`git handoff forget ID --push\`.
`;
}
