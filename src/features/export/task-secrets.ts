import { HandoffError } from "../../base/errors.ts";
import { timeOf } from "../../base/time.ts";
import type { SessionEvent } from "../../core/bundle/events.ts";
import type { Bundle } from "../../core/bundle/schema.ts";
import { statementsOf } from "../../core/history/authorship.ts";
import type { Redactor } from "../../core/redact/redactor.ts";
import { MASK } from "../../core/redact/scan.ts";
import { mapStrings } from "../../core/seal/strings.ts";
import type { Project } from "../../project/project.ts";
import type { Entry } from "../../store/entry.ts";
import { walkEntries } from "../../store/find.ts";
import type { Store } from "../../store/store.ts";
import type { ReadableFolders } from "../sessions/readable-folders.ts";
import { type ReadSource, readSource } from "../sessions/source.ts";
import { readable } from "./task.ts";
import { TaskSessions } from "./task-sessions.ts";

/** Each session is read in full. */
const MOST = { handoffs: 100, sessions: 10 };

/**
 * A redactor for which a file holds a secret also if it repeats one from the task's sessions. A stored handoff has
 * only masks, and a history only part of a session, so the sessions are read again.
 */
export async function withTaskSecrets(
  { project, folders, store }: { project: Project; folders: ReadableFolders; store: Store | null },
  { task, read }: { task: string; read: ReadSource | null },
  redactor: Redactor,
): Promise<Redactor> {
  const earlier = store ? await ownHandoffsOf(store, task) : [];
  const wanted = new Map<string, string>();
  if (read) wanted.set(read.session.id, read.session.provider);
  for (const { source } of earlier) if (source) wanted.set(source.session_id, source.provider);
  // No handoff names a session that was never exported, though the task holds its part.
  const unstored = read
    ? await new TaskSessions({ project, folders, store }, read).othersSince(task, startOf(earlier, read))
    : [];
  for (const { session } of unstored) wanted.set(session.id, session.provider);

  let learnt = 0;
  for (const [session, provider] of wanted) {
    if (learnt === MOST.sessions) break;
    const isCurrent = session === read?.session.id;
    try {
      const source = isCurrent
        ? read
        : await readSource(project, folders, { provider, session }, project.settings.maxBytes);
      await source.replay((event) => learnFrom(event, redactor));
      learnt += 1;
      // A session that was taken over unstored is named only here.
      const marker = source.history.resumes.at(-1)?.marker;
      if (marker && "session" in marker) wanted.set(marker.session, marker.provider);
    } catch (error) {
      if (isCurrent || !(error instanceof HandoffError)) throw error;
    }
  }

  // Where a value can no longer be known, the files that were kept back then stay back. A screen asks about each path.
  const isIncomplete = learnt < wanted.size || earlier.some(masksSuppliedValue);
  const suspects = new Set(isIncomplete ? earlier.flatMap(secretFilesOf) : []);
  return {
    ...redactor,
    holdsSecret: (text) => suspects.has(text) || redactor.holdsSecret(text) || redactor.maskKnown(text).count > 0,
  };
}

function startOf(handoffs: readonly Bundle[], read: ReadSource): number {
  return Math.min(...[...handoffs, read].map(({ source }) => timeOf(source?.started_at)).filter(Number.isFinite));
}

async function ownHandoffsOf(store: Store, task: string): Promise<Bundle[]> {
  const entries: Entry[] = [];
  for await (const entry of walkEntries({ ...store, localOnly: true }, { task })) {
    if (entries.push(entry) === MOST.handoffs) break;
  }
  return (await readable(store, entries)).map(({ handoff }) => handoff.bundle);
}

/** Shows the redactor the secrets in an event, so that it knows their bare repeats. */
export function learnFrom(event: SessionEvent, redactor: Redactor): void {
  const learn = (text: string): string => redactor.redact(text).text;
  if (event.kind === "part") return;
  mapStrings({ ...event, ref: undefined, result: undefined }, learn);
  // Output is mostly the project's own files, whose hashes and ids are no secrets. So it is judged as a file is.
  const output = ("result" in event && event.result?.output) || "";
  if (redactor.holdsSecret(output)) for (const line of output.split("\n")) if (redactor.holdsSecret(line)) learn(line);
}

function masksSuppliedValue(bundle: Bundle): boolean {
  return statementsOf(bundle).some(({ by, text }) => by === "host" && text.includes(MASK));
}

function secretFilesOf({ workspace }: Bundle): string[] {
  return workspace.changes?.left_out.filter(({ reason }) => reason === "secret").map(({ path }) => path) ?? [];
}
