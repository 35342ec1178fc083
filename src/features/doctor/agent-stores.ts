import { existsSync } from "node:fs";
import type { Agent, Session } from "../../agents/agent.ts";
import { AGENTS } from "../../agents/index.ts";
import type { Observation } from "../../base/diagnosis.ts";
import { asHandoffError } from "../../base/errors.ts";
import { SCANNED_FILES } from "../../base/limits.ts";
import { oneLine, plural } from "../../base/text.ts";
import { age } from "../../base/time.ts";
import type { Project } from "../../project/project.ts";
import { type ReadableFolders, readableFolders } from "../sessions/readable-folders.ts";
import { scanFolders } from "../sessions/scan.ts";

const MOST_PROBLEMS = 3;

export async function checkAgentStores(project: Project): Promise<Observation[]> {
  const folders = await readableFolders(project);
  const observations: Observation[] = [];
  for (const agent of AGENTS) {
    for (const observation of await checkAgentStore(project, folders, agent)) {
      observations.push({ ...observation, text: `${agent.label}: ${observation.text}` });
    }
  }
  return observations;
}

async function checkAgentStore(project: Project, folders: ReadableFolders, agent: Agent): Promise<Observation[]> {
  const stores = agent.stores(project.context);
  const present = stores.filter((path) => existsSync(path));
  if (present.length === 0) return [{ state: "note", text: `nothing at ${stores.join(", ")}` }];

  const { sessions, problems, truncated } = await scanFolders(project.context, folders, agent.name, SCANNED_FILES);
  const [newest] = sessions;
  const when = newest ? `, the newest ${age(newest.updatedAt, project.context.now())},` : "";
  const found = `${plural(sessions.length, "session")} of this project${when} in ${present.join(", ")}`;
  const observations: Observation[] = [{ state: newest ? "ok" : "note", text: found }];
  for (const { path, code, message } of problems.slice(0, MOST_PROBLEMS)) {
    if (code === "not-authorized" || code === "too-large") {
      observations.push({ state: "note", text: message.includes(path) ? message : `${path}: ${message}` });
      continue;
    }
    const fix = "Make it readable, or move it out of the agent's folder. `git handoff sessions` lists all such files.";
    observations.push({ state: "fault", text: `Could not read ${path}: ${message}`, fix });
  }
  if (truncated) {
    const fix = "Name a session that is missing with `--session` or `--file`.";
    observations.push({ state: "note", text: "There were too many session files to look at them all.", fix });
  }
  // A session whose prompts are no longer understood has no title, just as one in which nothing was said yet.
  const spoken = sessions.find(({ title }) => title !== null);
  for (const session of new Set([newest, spoken])) {
    if (session) observations.push(...(await tryReading(project, agent, session)));
  }
  return observations;
}

/** A crash tears a record or two, and a new release adds a kind or two. More than this is another format. */
const MANY = { records: 10, share: 0.2 };

/** A change in an agent's format shows first in its newest session. */
async function tryReading({ context }: Project, agent: Agent, session: Session): Promise<Observation[]> {
  const known = new Set<string>();
  let unknown = 0;
  let version: string | undefined;
  try {
    await (await agent.reader()).read(context, session, (event) => {
      if (event.kind === "meta") version = event.clientVersion ?? version;
      if (event.kind === "unreadable") unknown += 1;
      else if (event.ref) known.add(event.ref);
    });
  } catch (error) {
    const { code, message, hint } = asHandoffError(error);
    const isJustStarted = code === "unsupported-format" && session.title === null && unknown < MANY.records;
    return isJustStarted ? [] : [{ state: "fault", text: message, fix: hint }];
  }
  if (unknown === 0) return [];
  const records = `${plural(unknown, "record")} of session ${session.id}`;
  if (unknown < MANY.records || unknown < (unknown + known.size) * MANY.share) {
    const fix = "If the agent was updated lately, update git-handoff too.";
    return [{ state: "note", text: `${records} could not be read.`, fix }];
  }
  const writer = version ? `Version ${oneLine(version, 40)}` : "The agent";
  const text = `${records} were not understood, against ${known.size} that were used. ${writer} may write a newer format, and handoffs may lack requests or work.`;
  return [{ state: "fault", text, fix: "Update git-handoff. If this stays, report it with the agent's version." }];
}
