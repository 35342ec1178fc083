import { statSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { APP_SERVER } from "../../agents/index.ts";
import { badUsage, HandoffError, messageOf } from "../../base/errors.ts";
import { writeAtomically } from "../../base/files.ts";
import { BUNDLE_BYTES } from "../../base/limits.ts";
import { isDevicePath, relativeTo } from "../../base/paths.ts";
import { shortId } from "../../base/text.ts";
import type { Handoff } from "../../core/bundle/handoff.ts";
import { type Project, requireRepository } from "../../project/project.ts";
import type { Entry } from "../../store/entry.ts";
import { isSessionForgotten } from "../../store/find.ts";
import { CARRIED_KINDS, type CarriedFiles } from "../../store/handoff-files.ts";
import { newestPerTask, selectByKey } from "../../store/newest.ts";
import { withNotFetched } from "../../store/partial/not-fetched.ts";
import { openStore, type Store } from "../../store/store.ts";
import { MASK_HINT } from "../../views/phrases.ts";
import { looksLikeFile } from "../find/file.ts";
import { stateOfTask } from "../find/task-state.ts";
import { readableFolders } from "../sessions/readable-folders.ts";
import { readSource, type SourceChoice } from "../sessions/source.ts";
import { buildHandoff, repeatedBy, storeBuilt } from "./build.ts";
import type { Built } from "./compose.ts";
import type { BuildOptions } from "./options.ts";

export interface ExportOptions extends SourceChoice, BuildOptions {
  /** Export the workspace and the statements alone. */
  noSession?: boolean | undefined;
  dryRun?: boolean | undefined;
  /** Write this file instead of storing. */
  output?: string | undefined;
}

interface Exported {
  handoff: Handoff;
  /** `unchanged`: an earlier handoff says the same, and is returned. `preview`: a dry run, or there is no repository. */
  outcome: "stored" | "unchanged" | "written" | "preview";
  notices: string[];
}

/** Builds a handoff from a session and the workspace, and stores it. */
export async function exportHandoff(project: Project, options: ExportOptions = {}): Promise<Exported> {
  checkOptions(options);
  if (options.withChanges) requireRepository(project);
  const { repository, settings, context } = project;
  const mayFetch = options.fetch !== false && "briefly";
  const [folders, store] = await Promise.all([
    readableFolders(project),
    repository && openStore(repository, settings, { mayFetch }),
  ]);
  const read = options.noSession
    ? null
    : await readSource(project, folders, options, options.maxBytes ?? settings.maxBytes);
  const output = options.output === undefined ? undefined : resolve(context.cwd, options.output);
  const built = await buildHandoff({ project: withoutCarrying(project, output), folders, store }, read, options);

  const notices = withNotFetched(read?.notices ?? [], store);
  if (options.withChanges && built.handoff.bundle.completeness.withheld.includes("files")) {
    notices.push("No work is carried, because `omit` names files, and a patch shows their paths.");
  } else if (options.withChanges && !built.carried.patch) {
    notices.push(
      built.handoff.bundle.workspace.git
        ? "There is no work to carry: the remote has all of it."
        : "No work is carried: the session's files are not in a worktree of this repository.",
    );
  }
  if (!repository) notices.push("Git is unavailable here, so nothing is stored.");
  if (store && read && (await isSessionForgotten(store, read.session)))
    notices.push(`A handoff of this session was forgotten, and this one may repeat its words. ${MASK_HINT}`);
  const existing = repeatedBy(built);
  const handoff = existing ?? built.handoff;
  if (output !== undefined && !options.dryRun) {
    writeBundleFile(output, handoff.text, built.carried);
    notices.push(...(await (await import("./committable.ts")).committableNotices(project, output)));
    if (!looksLikeFile(output) && !isDevicePath(output))
      notices.push("`show`, `status` and `resume` read a file only if its name ends in .yaml.");
    return { handoff, outcome: "written", notices };
  }
  if (options.dryRun || !store) return { handoff, outcome: "preview", notices };
  await storeBuilt(store, built);
  if (read && !options.newTask) notices.push(...(await otherTaskNotices(store, built, options)));
  if (existing) return { handoff, outcome: "unchanged", notices };
  const stray = built.ancestry.stray?.entry;
  if (stray) {
    await (await import("./closing.ts")).storeClosing(project, store, stray, "absorbed");
    notices.push(`Task ${shortId(stray.task)}, which this session had begun, is now a part of this one.`);
  }
  if (built.ancestry.parent?.handoff.bundle.task.state === "done" && handoff.bundle.task.state !== "done")
    notices.push("The task was marked done, and is open again. `git handoff close` ends it.");
  return { handoff, outcome: "stored", notices };
}

/** Of a branch. An open task with this many finished ones after it has been left behind. */
const RECENT_TASKS = 5;

/**
 * A session that never ran `resume` begins a task of its own, and knows nothing of the branch's. That is told when the
 * task begins, and when `--parent BRANCH` has only led back to it.
 */
async function otherTaskNotices(store: Store, { handoff, ancestry }: Built, options: ExportOptions): Promise<string[]> {
  const { task, workspace, source } = handoff.bundle;
  const branch = workspace.git?.branch;
  const ledBack =
    options.parent === branch && ancestry.parent?.handoff.bundle.source?.session_id === source?.session_id;
  if (!branch || !(ancestry.parentId === null || ledBack)) return [];
  let other: Entry | undefined;
  let tasks = 0;
  for await (const { entry } of newestPerTask(store, selectByKey(store, { branch }))) {
    if (entry.task !== task.id && entry.state !== "done") other = entry;
    if (other || ++tasks === RECENT_TASKS) break;
  }
  if (!other || (await stateOfTask(store, other)).state !== "open") return [];
  // Its title may be a stranger's text, which an agent gets only on request.
  const id = shortId(other.id);
  return [
    `This branch has another open task, from which nothing was inherited. If this session continues it, export again with \`--parent ${id}\`.`,
  ];
}

export function checkMaxBytes(maxBytes: number | undefined): void {
  if (maxBytes !== undefined && !(maxBytes >= BUNDLE_BYTES.least && maxBytes <= BUNDLE_BYTES.most)) {
    throw badUsage(
      `A bundle cannot be limited to ${maxBytes} bytes.`,
      `Give --max-bytes from ${BUNDLE_BYTES.least} to ${BUNDLE_BYTES.most}.`,
    );
  }
}

function checkOptions({
  maxBytes,
  noSession,
  agent,
  session,
  file,
  provider,
  via,
  parent,
  newTask,
  output,
}: ExportOptions): void {
  checkMaxBytes(maxBytes);
  if (
    [agent, session ?? file, noSession || undefined].filter((source) => source !== undefined).length > 1 ||
    (noSession && provider)
  ) {
    throw badUsage(
      "More than one source was named.",
      "Give only one of an agent id, a session (--provider, --session, --file) and --no-session.",
    );
  }
  const { name, label } = APP_SERVER.agent;
  if (via === "app-server" && (file !== undefined || noSession || (provider ?? name) !== name)) {
    throw badUsage(
      `Only a ${label} thread can be read through the app server.`,
      `Use --provider ${name} --via app-server, with or without --session.`,
    );
  }
  if (output === "")
    throw badUsage("The name of the output file is empty.", "Give --output a name such as handoff.yaml.");
  if (parent !== undefined && newTask)
    throw badUsage("A new task has no parent.", "Give either --parent or --new-task.");
}

/** An earlier bundle at `output` is no part of the work: carried along, it would bring back what is now left out. */
function withoutCarrying(project: Project, output: string | undefined): Project {
  const { repository, settings } = project;
  const path = output && repository?.root && relativeTo(repository.root, output);
  if (!path) return project;
  const pattern = `/${path.replace(/[\\*?[]/g, "\\$&")}`;
  const exclude = [...settings.changes.exclude, pattern, ...CARRIED_KINDS.map((kind) => `${pattern}.${kind}`)];
  return { ...project, settings: { ...settings, changes: { ...settings.changes, exclude } } };
}

/** Writes a bundle and, beside it, its work. The bundle comes last, so that it never stands there without that. */
function writeBundleFile(path: string, text: string, carried: CarriedFiles): void {
  for (const kind of CARRIED_KINDS) {
    const content = carried[kind];
    if (content) replaceFile(`${path}.${kind}`, content);
  }
  replaceFile(path, text);
}

function replaceFile(path: string, content: string | Buffer): void {
  try {
    // A device or a pipe, such as /dev/stdout, is written to and not replaced.
    if (statSync(path, { throwIfNoEntry: false })?.isFile() === false) writeFileSync(path, content);
    else writeAtomically(path, content);
  } catch (cause) {
    throw new HandoffError("write-failed", `Cannot write ${path}: ${messageOf(cause).replace(/, \w+ '.*/, "")}.`, {
      hint: "Give --output a file in a folder that exists and that you may write to.",
      cause,
    });
  }
}
