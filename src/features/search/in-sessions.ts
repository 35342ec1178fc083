import { existsSync } from "node:fs";
import { dirname } from "node:path";
import type { Session } from "../../agents/agent.ts";
import { agentLabel, agentNamed } from "../../agents/index.ts";
import { HandoffError } from "../../base/errors.ts";
import { memoize } from "../../base/memoize.ts";
import { isAbsolutePath, relativeTo, resolvePath } from "../../base/paths.ts";
import { oneLine, quoteWords, withoutColour } from "../../base/text.ts";
import type { SessionEvent } from "../../core/bundle/events.ts";
import { headline } from "../../core/bundle/handoff.ts";
import { findMarker, withoutBriefs } from "../../core/bundle/resume-marker.ts";
import type { Redactor } from "../../core/redact/redactor.ts";
import type { Project } from "../../project/project.ts";
import { redactorFor } from "../../project/redactor.ts";
import { findEntries, isSessionForgotten } from "../../store/find.ts";
import { isUnder } from "../../store/search.ts";
import type { Snapshot } from "../../store/snapshot.ts";
import { learnFrom } from "../export/task-secrets.ts";
import { foldersOf, withPolicyOf } from "../sessions/policy.ts";
import { checkoutOf, type ReadableFolders, readableFolders, realPathOf } from "../sessions/readable-folders.ts";
import { scanFolders } from "../sessions/scan.ts";
import type { Candidate, Conditions, SearchResult } from "./candidate.ts";
import { type Field, type Passage, passagesOfEvent } from "./passages.ts";
import { Tally } from "./rank.ts";
import { snippetOf } from "./snippet.ts";

/** Of the passages in one field that hold the same terms, a snippet needs no more to choose from. */
const MOST_ALIKE = 20;
const REMEMBERED_PATHS = 50_000;

interface Search extends Conditions {
  project: Project;
  folders: ReadableFolders;
  store: Snapshot | null;
  /** The strictest settings of these folders. */
  policyOf(folders: Iterable<string>): Promise<Project>;
  /** A file's path from the top of its worktree. */
  fromTop(file: string): string;
}

/** What cannot be read is added to `notices`, now or when a candidate is confirmed. */
export async function sessionCandidates(
  project: Project,
  store: Snapshot | null,
  conditions: Conditions,
  notices: string[],
): Promise<Candidate[]> {
  const folders = await readableFolders(project);
  const scan = await scanFolders(project.context, folders, undefined, Number.POSITIVE_INFINITY);
  for (const { provider, path, message } of scan.problems)
    notices.push(`${agentLabel(provider)}${message.includes(path) ? "" : `, ${path}`}: ${message}`);
  if (scan.truncated) notices.push("There were too many session files to search them all.");

  const checkout = memoize(checkoutOf);
  const policyOf = (places: Iterable<string>) =>
    withPolicyOf(project, new Set([...places].flatMap((place) => checkout(place) ?? [])));
  const fromTop = memoize((file: string) => {
    const real = realPathOf(file);
    return folders.worktrees.flatMap((root) => relativeTo(root, real) ?? [])[0] ?? file;
  }, REMEMBERED_PATHS);
  const search = { ...conditions, project, folders, store, policyOf, fromTop };
  const candidates: Candidate[] = [];
  for (const session of scan.sessions) {
    if (conditions.since && Date.parse(session.updatedAt) < conditions.since.getTime()) continue;
    if (store && (await isSessionForgotten(store, session))) continue;
    const pass = (error: unknown): null => {
      if (!(error instanceof HandoffError)) throw error;
      const name = `${agentLabel(session.provider)} session ${oneLine(session.id, 80)}`;
      notices.push(`${name} was not searched: ${error.message}`);
      return null;
    };
    const found = await skim(search, session).catch(pass);
    if (found) candidates.push({ ...found, confirm: () => found.confirm().catch(pass) });
  }
  return candidates;
}

/** Counts the terms in the text as it was recorded. Redaction is slow, and waits for the sessions that are shown. */
async function skim(search: Search, session: Session): Promise<Candidate | null> {
  const { query, path, store } = search;
  const tally = new Tally(query);
  const workedIn = new Set(foldersOf(session));
  const edited = new Set<string>();
  let resumedTask: string | undefined;
  tally.add({ field: "title", text: headline(withoutBriefs(session.title ?? "")).normalize() });
  await replay(search, session, (event, folder) => {
    for (const passage of passagesOfEvent(event)) tally.add(passage);
    if (folder) workedIn.add(folder);
    if (event.kind === "edit") edited.add(event.path);
    const marker = event.kind === "prompt" && findMarker(event.text);
    if (marker && "task" in marker) resumedTask = marker.task;
  });
  // Before the words are looked at: a complaint about broken settings must not tell that they are there.
  const policy = await search.policyOf(workedIn);
  if ((path !== undefined && !(await changedPath(search, session, [...edited], path))) || !tally.isComplete)
    return null;

  const entries = store ? await findEntries(store, { session }) : [];
  const tasks = [...entries.map(({ task }) => task).reverse(), ...(resumedTask ? [resumedTask] : [])];
  const confirm = async () => describe(search, session, await redactorFor(policy, search.folders.searchRoots));
  return { kind: "session", at: session.updatedAt, tally, tasks, confirm };
}

async function changedPath(
  { project, folders }: Search,
  session: Session,
  edited: readonly string[],
  wanted: string,
): Promise<boolean> {
  if (edited.some((path) => !isAbsolutePath(path) && isUnder(wanted, path))) return true;
  // Where the top of a folder that is gone lay, only a full reading tells, as for an export.
  const alike = edited.filter((path) => wanted === "." || `${path}/`.includes(`/${wanted}/`));
  const gone = alike.map((path) => resolvePath(folders.here, path)).filter((file) => !existsSync(file));
  if (gone.length === 0) return false;
  const [{ readSession }, { findWorktree }] = await Promise.all([
    import("../sessions/source.ts"),
    import("../export/worktree.ts"),
  ]);
  const { roots } = await findWorktree(
    project,
    folders,
    await readSession(project, session, project.settings.maxBytes),
  );
  return gone.some((file) => {
    const [path] = roots.flatMap((root) => relativeTo(root, file) ?? []);
    return path !== undefined && isUnder(wanted, path);
  });
}

/** The words must be in the redacted text, or a search would confirm a guess at a secret. */
async function describe(search: Search, session: Session, redactor: Redactor): Promise<SearchResult | null> {
  const { query } = search;
  const redact = (text: string): string => redactor.redact(withoutColour(text).toWellFormed()).text;
  const maskKnown = (text: string): string => redactor.maskKnown(text).text;
  const passages: Passage[] = [];
  const keptAlike = memoize((_likeness: string) => new Set<string>());
  /** The kept texts of this field with the same terms, if it has terms and there is room for one more. */
  const placeFor = (field: Field, text: string): Set<string> | undefined => {
    const terms = [...new Set(query.hitsIn(text).map(({ term }) => term))];
    const alike = keptAlike(`${field} ${terms.sort()}`);
    return terms.length > 0 && alike.size < MOST_ALIKE ? alike : undefined;
  };
  await replay(search, session, (event) => {
    learnFrom(event, redactor);
    for (const { field, text: recorded } of passagesOfEvent(event)) {
      if (!placeFor(field, recorded)) continue;
      const text = maskKnown(redact(recorded));
      const alike = placeFor(field, text);
      if (!alike || alike.has(text)) continue;
      alike.add(text);
      passages.push({ field, text });
    }
  });

  // Only now are all secrets known, and a passage may repeat one with nothing around it that gives it away.
  const title = headline(maskKnown(redact(withoutBriefs(session.title ?? "")))).normalize();
  const masked = passages.map(({ field, text }) => ({ field, text: maskKnown(text) }));
  const snippet = snippetOf([{ field: "title", text: title }, ...masked], query);
  if (snippet === null) return null;
  const { provider, id, updatedAt: at } = session;
  const command = quoteWords(["git", "handoff", "export", "--dry-run", "--provider", provider, "--session", id]);
  return { kind: "session", id, title: title || "(untitled)", at, snippet, provider, command };
}

/** Gives each event with the folder that it worked in, if it names one. An edit's path starts at its worktree's top. */
async function replay(
  { project, folders, fromTop }: Search,
  session: Session,
  take: (event: SessionEvent, folder?: string) => void,
): Promise<void> {
  let cwd = session.cwd ?? folders.here;
  const reader = await agentNamed(session.provider).reader();
  await reader.read(project.context, session, (event) => {
    if (event.kind === "edit") {
      const file = resolvePath(cwd, event.path);
      take({ ...event, path: fromTop(file) }, dirname(file));
      return;
    }
    const folder = "cwd" in event && event.cwd ? resolvePath(cwd, event.cwd) : undefined;
    if (event.kind === "meta") cwd = folder ?? cwd;
    take(event, folder);
  });
}
