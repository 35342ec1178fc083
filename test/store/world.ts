import { createHash } from "node:crypto";
import { listHandoffs } from "../../src/features/find/list.ts";
import { pushHandoffs } from "../../src/features/sync/push.ts";
import { openProject } from "../../src/project/project.ts";
import { openStore } from "../../src/store/store.ts";
import { writeHandoff } from "../../src/store/write.ts";
import { makeHandoff } from "../support/handoffs.ts";
import type { Folder, Sandbox } from "../support/sandbox.ts";

let clock = Date.parse("2026-03-01T10:00:00Z");

export const said = (text: string, by = "user") => ({ text, by });

/** A handoff that is a minute later than the one before. `after` makes it continue that one's task. */
export function handoff({
  title = "Add discount codes",
  branch = "main",
  after,
  state = "open",
  session,
  git,
  changes,
  omit,
  ...rest
} = {}) {
  clock += 60_000;
  const { id } = makeHandoff().bundle.task;
  return makeHandoff(
    {
      created_at: new Date(clock).toISOString(),
      task: { id: after?.task ?? id, parent: after?.id ?? null, state },
      objective: said(title),
      source: session ? sourceOf(session) : null,
      workspace: {
        name: "repo",
        consistent: true,
        changes: changes ?? null,
        git: { repository: null, head: null, base: null, patch_id: null, fingerprint: null, dirty: [], branch, ...git },
      },
      ...rest,
    },
    { omit },
  );
}

function sourceOf(session_id: string) {
  const unknown = { devspace_agent_id: null, client_version: null, model: null, started_at: null, updated_at: null };
  return {
    provider: "codex",
    session_id,
    via: "files",
    parts: [],
    stop: { reason: "completed", resets_at: null },
    ...unknown,
  };
}

export function projectOf(folder: Folder, context = {}) {
  return openProject({ ...folder.sandbox.context(folder.dir), ...context });
}

const opened = new WeakMap();

export async function storeOf(folder: Folder) {
  if (!opened.has(folder)) opened.set(folder, projectOf(folder));
  const { repository, settings } = await opened.get(folder);
  return openStore(repository, settings);
}

/** Stores a handoff on the folder's HEAD, and gives its entry. */
export async function save(folder: Folder, { patch, git, ...fields } = {}) {
  const head = await folder.git("rev-parse", "HEAD");
  return writeHandoff(await storeOf(folder), handoff({ ...fields, git: { head, ...git } }), { patch });
}

export async function push(folder: Folder, options = {}) {
  return pushHandoffs(await projectOf(folder), options);
}

/** The ids of all handoffs after a fetch, newest first. */
export async function listed(folder: Folder, options = {}) {
  const query = { all: true, fetch: "always", limit: 1000, ...options };
  return ids((await listHandoffs(await projectOf(folder), query)).handoffs);
}

/** Two clones of one bare remote. */
export async function team(sandbox: Sandbox, ...initFlags: string[]) {
  const ann = await sandbox.repo("ann", ...initFlags);
  const origin = await sandbox.remote(ann);
  return { ann, origin, bob: await sandbox.clone(origin, "bob") };
}

/** Every object in a repository, reachable or not. */
export function allObjects(folder: Folder) {
  return folder.git("cat-file", "--batch-all-objects", "--batch");
}

/** What is left once git has dropped whatever no ref or reflog holds. */
export async function objectsAfterPruning(folder: Folder) {
  await folder.git("gc", "-q", "--prune=now");
  return allObjects(folder);
}

/** Commits files to a store by hand, as a stranger with plain git could. Null removes one. */
export async function tamper(folder: Folder, files: Record<string, string | null>, ref = "refs/handoff/store") {
  const changes = Object.entries(files).map(([path, text]) =>
    text === null ? `D ${path}\n` : `M 100644 inline ${path}\ndata ${Buffer.byteLength(text)}\n${text}\n`,
  );
  const input = `commit ${ref}\ncommitter S <s@example.com> 1 +0000\ndata 0\nfrom ${ref}^0\n${changes.join("")}\n`;
  const { status, stderr } = await folder.run("git", ["fast-import", "--quiet"], { input });
  if (status !== 0) throw new Error(stderr);
}

export async function pathsIn(folder: Folder, ref = "refs/handoff/store") {
  return (await folder.git("ls-tree", "-r", "--name-only", ref)).split("\n");
}

export function hook(folder: Folder, name: string, script: string) {
  folder.write(`hooks/${name}`, `#!/bin/sh\n${script}\n`);
  return folder.run("chmod", ["+x", `hooks/${name}`]);
}

export const ids = (items: { id: string }[]) => items.map(({ id }) => id);

/** The fields of a handoff that carries one new file with this line, on top of `base`. */
export function carrying(base: string, line: string) {
  const blob = createHash("sha1")
    .update(`blob ${line.length + 1}\0${line}\n`)
    .digest("hex");
  const patch = Buffer.from(
    `diff --git a/new.js b/new.js\nnew file mode 100644\nindex ${"0".repeat(40)}..${blob}\n` +
      `--- /dev/null\n+++ b/new.js\n@@ -0,0 +1 @@\n+${line}\n`,
  );
  const patch_sha256 = createHash("sha256").update(patch).digest("hex");
  return { patch, changes: { base, patch_sha256, bytes: patch.length, result_tree: base, left_out: [] } };
}

/** Fills the folders by which a store counts as large, with files that readers ignore. */
export function enlarge(folder: Folder, ref = "refs/handoff/store") {
  const folders = Array.from({ length: 256 }, (_, at) => at.toString(16).padStart(2, "0"));
  return tamper(folder, Object.fromEntries(folders.map((name) => [`by-id/${name}/0/padding`, ""])), ref);
}
