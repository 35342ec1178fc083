import fs from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect } from "vitest";
import { exportHandoff } from "../../src/features/export/export.ts";
import { resumeHandoff } from "../../src/features/resume/resume.ts";
import { fetchHandoffs } from "../../src/features/sync/fetch.ts";
import { pushHandoffs } from "../../src/features/sync/push.ts";
import { type Folder, Sandbox } from "../support/sandbox.ts";
import { contents, projectIn, shell } from "./support.ts";

export async function twoClones(sandbox: Sandbox, files = { a: "1\n", b: "1\n" }) {
  const laptop = await sandbox.repo("laptop");
  await laptop.commit("Files", files);
  const desktop = await sandbox.clone(await sandbox.remote(laptop), "desktop");
  await laptop.git("switch", "-qc", "topic");
  return { laptop, desktop };
}

export async function store(folder: Folder, options = {}) {
  const exported = await exportHandoff(await projectIn(folder), { noSession: true, withChanges: true, ...options });
  return exported.handoff.bundle;
}

/** Exports the work, as the handoff after `parent`, and resumes it in the other clone. */
export async function hop(from: Folder, to: Folder, parent?: string) {
  const { id, workspace } = await store(from, { parent });
  await pushHandoffs(await projectIn(from), { ids: [id] });
  const receiver = await projectIn(to);
  await fetchHandoffs(receiver, {});
  const { applied } = await resumeHandoff(receiver, { selector: id, apply: true });
  return { id, changes: workspace.changes, applied };
}

/** The commits, the index and the files, as git and the disk have them. */
export async function stateOf(folder: Folder) {
  const script = "git rev-list HEAD; git ls-files -s; git status -b --porcelain=v2 -uall | grep -v '^# branch.[ua]'";
  return { git: (await folder.run("sh", ["-c", script])).stdout, files: contents(folder.dir, ".git") };
}

// Few names, so that files, folders and links keep taking each other's place.
const path = fc.constantFrom("a", "b", "a/é", "a/b c", "d/e");
const content = fc.constantFrom("", "1\n", "one\n".repeat(20), `${"one\n".repeat(20)}two`, "\0\x01", "dos\r\n");
const edit = fc.tuple(path, content, fc.constantFrom("file", "file", "executable", "link", "gone"));
const command = fc.constantFrom(
  "true",
  "git add -A",
  "git add -u",
  "git add -AN",
  "git reset -q",
  "git add -A; git commit -q --allow-empty -m Work",
  "git commit -q --allow-empty -m 'Part\n\nof it'",
  "git commit -q --allow-empty -m Pushed; git push -qf origin HEAD",
  "git commit -q --allow-empty -m One; git commit -q --allow-empty --amend -m Other",
  '[ -z "$(git rev-list HEAD --not --remotes)" ] || git commit -q --allow-empty --amend -m "Amended $(git rev-parse HEAD)"',
  "git switch -qc more-$(git rev-list --count HEAD)-$$",
);
const stretch = fc.array(fc.tuple(fc.array(edit, { maxLength: 3 }), command), { minLength: 2, maxLength: 4 });

function perform(folder: Folder, [name, text, kind]: [string, string, string]) {
  const file = join(folder.dir, name);
  const top = join(folder.dir, name.split("/")[0]);
  if (!fs.lstatSync(top, { throwIfNoEntry: false })?.isDirectory()) fs.rmSync(top, { force: true });
  fs.rmSync(file, { recursive: true, force: true });
  if (kind === "gone") return;
  folder.write(name, text);
  if (kind === "executable") fs.chmodSync(file, 0o755);
  if (kind !== "link") return;
  fs.rmSync(file);
  fs.symlinkSync("elsewhere", file);
}

/** The mark of `git add -N` travels only on a new file that exists, as docs/handoffs.md says. */
const DROP_STRAY_MARKS = `tree=$(git write-tree); git -c core.quotePath=false ls-files | while read -r path; do
  [ -z "$(git ls-tree $tree -- "$path" | grep ' blob ')" ] || continue
  [ -f "$path" -o -L "$path" ] && [ -z "$(git ls-tree HEAD -- "$path" | grep ' blob ')" ] || git update-index --force-remove "$path"
done`;

/** Two clones take turns. After each hop the receiver is as the sender is, and what never travelled is untouched. */
export function roundTrips(hops: number) {
  return fc.asyncProperty(fc.array(stretch, { minLength: hops, maxLength: hops }), async (stretches) => {
    const sandbox = new Sandbox();
    try {
      let { laptop: from, desktop: to } = await twoClones(sandbox);
      for (const clone of [from, to]) await shell(clone, 'echo own >.git/info/exclude; echo "$PWD" >own');
      let parent: string | undefined;
      for (const steps of stretches) {
        for (const [edits, script] of steps) {
          for (const one of edits) perform(from, one);
          await shell(from, script);
        }
        await shell(from, DROP_STRAY_MARKS);
        const own = contents(to.dir, ".git").own;
        parent = (await hop(from, to, parent)).id;
        const sent = await stateOf(from);
        expect(await stateOf(to)).toEqual({ ...sent, files: { ...sent.files, own } });
        [from, to] = [to, from];
      }
    } finally {
      await sandbox.remove();
    }
  });
}
