import type { Context } from "../base/context.ts";
import { HandoffError, messageOf } from "../base/errors.ts";
import { oneLine } from "../base/text.ts";
import { looksLikeFile } from "../features/find/file.ts";
import { type Choice, chooseHandoff } from "../features/find/find.ts";
import { listHandoffs } from "../features/find/list.ts";
import type { FetchOptions } from "../features/sync/auto-fetch.ts";
import { describeFetchAge, openFetched } from "../features/sync/auto-fetch.ts";
import { OFFLINE } from "../git/run.ts";
import { openProject, type Project } from "../project/project.ts";

/** The one repository that the server is confined to. */
export interface ServedRepository {
  /** Opens it afresh, settings included, for one request. Requests take turns: two exports at once would fork a task. */
  visit<Result>(use: (project: Project) => Promise<Result>): Promise<Result>;
  /** For the reading tools. */
  readonly fetch: false | "missing";
  /** What a reader should know about handoffs that may have been published since the last fetch. */
  fetchNotices(project: Project): Promise<string[]>;
}

/**
 * A fetch moves refs and uses the network. It happens here, once, so that the reading tools do neither.
 * Only of a large store do they fetch the handoffs that they read.
 */
export function serveRepository(context: Context, options: FetchOptions): ServedRepository {
  const fetched = openRepositoryProject(context)
    .then(async (project) => (await openFetched(project, options)).notices)
    .catch((error: unknown) => [`Nothing was fetched as the server started: ${messageOf(error)}`]);
  // A partial clone would fetch a missing object by itself.
  // Nobody would see a prompt for a password, when a pull request's commits are read.
  const offline = { ...context, env: { ...context.env, ...OFFLINE, GIT_TERMINAL_PROMPT: "0" } };
  let previous: Promise<unknown> = fetched;
  return {
    fetch: options.fetch === false ? false : "missing",
    visit(use) {
      const result = previous.then(async () => use(await openRepositoryProject(offline)));
      previous = result.catch(() => {});
      return result;
    },
    async fetchNotices(project) {
      const age = await describeFetchAge(project, options);
      return age ? [...(await fetched), age] : [];
    },
  };
}

/** Outside a repository every session below the folder could be read, and MCP clients often start in the home folder. */
export async function openRepositoryProject(context: Context): Promise<Project> {
  const project = await openProject(context, { waitForHooks: true });
  if (project.repository) return project;
  throw new HandoffError("no-repository", `The server runs in ${context.cwd}, which is not in a git repository.`, {
    hint: "Start it as `git -C /path/to/project handoff mcp`.",
  });
}

/** Chooses among what this clone holds: it reads no file and looks for no newer handoff. */
export function chooseStored(
  served: ServedRepository,
  project: Project,
  selector: string | undefined,
): Promise<Choice> {
  return fromStored(served, project, async () => {
    const stored = selector && looksLikeFile(selector) ? await newestOnBranch(served, project, selector) : selector;
    return chooseHandoff(project, { selector: stored, fetch: served.fetch });
  });
}

/** Adds how old this clone's knowledge is, be a handoff found or not. */
export async function fromStored<Answer extends { notices: string[] }>(
  served: ServedRepository,
  project: Project,
  read: () => Promise<Answer>,
): Promise<Answer> {
  const staleness = await served.fetchNotices(project);
  try {
    const answer = await read();
    return { ...answer, notices: [...answer.notices, ...staleness] };
  } catch (error) {
    if (!(error instanceof HandoffError) || error.code !== "no-handoff") throw error;
    throw new HandoffError(error.code, [error.message, ...staleness].join("\n"), { hint: error.hint, cause: error });
  }
}

/** The command line would open a file of such a name. Here it can only be a branch. */
async function newestOnBranch({ fetch }: ServedRepository, project: Project, branch: string): Promise<string> {
  const [newest] = (await listHandoffs(project, { branch, limit: 1, fetch })).handoffs;
  if (newest) return newest.id;
  throw new HandoffError(
    "no-handoff",
    `"${oneLine(branch, 200)}" is no branch with a handoff, and no tool reads a file.`,
    {
      hint: "Call list_handoffs, and name a handoff by its id.",
    },
  );
}
