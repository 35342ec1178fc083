import { existsSync } from "node:fs";
import type { Context } from "../../base/context.ts";
import { asHandoffError, HandoffError } from "../../base/errors.ts";
import { DEFAULT_SETTINGS, type Settings } from "../../config/settings.ts";
import { codeRemotesFor, pickRemote, type Remote, readRemotes, requireRemote } from "../../git/remotes.ts";
import { openRepository, type Repository } from "../../git/repository.ts";
import { askGit } from "../../git/run.ts";
import { type Project, requireRepository } from "../../project/project.ts";
import { fetchRefspecs, formerName, NOTES_REF } from "../../store/layout.ts";
import { mendNotes } from "../../store/notes.ts";
import { areaOf, removeCopy } from "../../store/partial/copies.ts";
import { refreshCopy } from "../../store/partial/refresh.ts";
import { openStore } from "../../store/store.ts";
import { destinationOf, requireAllowed } from "../sync/gate/destination.ts";
import { hasMode } from "../sync/gate/encryption.ts";
import { installAgentHooks, removeAgentHooks } from "./agent/install.ts";
import { hasSharedHooks } from "./init-shared.ts";
import { forgetVanishedFiles, type InstallReport } from "./install/changes.ts";
import { joinHooks, leaveHooks } from "./install/git-hooks.ts";
import { addSettings, type GitSetting, refspecsOf, revertSettings } from "./install/git-settings.ts";
import {
  eventsFor,
  type Installation,
  installRunScript,
  removeRunScript,
  runScriptPath,
  throwawayWarning,
} from "./install/run-script.ts";
import { isSwitchedOff, SWITCH_OFF, SWITCHED_OFF, userFolder } from "./install/scope.ts";

interface InitOptions {
  installation: Installation;
  /** Left out, the agents that are on this machine. */
  agents?: readonly string[] | undefined;
  /** Also publish a branch's handoffs when it is pushed. Once given, that stays on. */
  publish?: boolean | undefined;
  remote?: string | undefined;
  /** Put git's hooks into files, which an older git runs too. */
  hookFiles?: boolean | undefined;
}

interface InitResult extends InstallReport {
  /** The top of the worktree. */
  root: string;
}

/** Sets up git's hooks, fetching and the agents' hooks for this clone. Running it again changes only what is amiss. */
export async function installHooks(project: Project, options: InitOptions): Promise<InitResult> {
  const repository = requireWorktree(requireRepository(project));
  const { settings } = project;
  const publishes = Boolean(options.publish) || settings.publishOnPush;
  const choose = options.publish ? requireRemote : pickRemote;
  const remote = choose(await readRemotes(repository), options.remote ?? settings.remote);

  const script = installRunScript(repository, options.installation);
  const obstacles = [
    throwawayWarning(options.installation, "git handoff init"),
    (await isSwitchedOff(repository)) && SWITCHED_OFF,
  ];
  const outcomes = [
    { changes: script ? [script] : [], steps: [] },
    await joinHooks(repository, options.installation, eventsFor(publishes), options.hookFiles),
    await setUpFetching(repository, remote, settings),
    ...(remote && (options.publish || (publishes && !settings.remote)) ? [await setUpPublishing(project, remote)] : []),
    await restoreNotes(repository, settings),
    await installAgentHooks(project.context, repository, options.agents),
    { changes: [], steps: obstacles.flatMap((found) => (found ? `${found.text} ${found.fix}` : [])) },
  ];
  return { ...joined(outcomes), root: repository.root };
}

/** Restores all that `installHooks` changed. Handoffs stay. It reads no settings, so broken ones do not stop it. */
export async function removeHooks(context: Context): Promise<InitResult> {
  const repository = await openClone(context);
  const agents = await removeAgentHooks(repository);
  const hooks = await leaveHooks(repository);
  const settings = await revertSettings(repository);
  const script = removeRunScript(repository);
  forgetVanishedFiles(repository);
  const remaining = [
    ...(existsSync(runScriptPath(userFolder(context))) ? ["--global"] : []),
    ...(repository.root && (await hasSharedHooks(repository.root)) ? ["--shared"] : []),
  ];
  const steps = remaining.map(
    (flag) => `The hooks of \`git handoff init ${flag}\` go on working here. \`${SWITCH_OFF}\` stops them.`,
  );
  const outcome = joined([agents, hooks, { changes: [...settings, ...(script ? [script] : [])], steps }]);
  return { ...outcome, root: repository.cwd };
}

/** The repository without its settings. */
export async function openClone(context: Context): Promise<Repository> {
  return requireRepository({ context, repository: await openRepository(context), settings: DEFAULT_SETTINGS });
}

export function requireWorktree(repository: Repository): Repository & { root: string } {
  const { root, gitDir } = repository;
  if (root !== null) return { ...repository, root };
  throw new HandoffError("no-repository", `${gitDir} has no worktree, so nothing is committed there.`, {
    hint: "Run `git handoff init` in a worktree of this repository.",
  });
}

async function setUpFetching(
  repository: Repository,
  remote: Remote | null,
  settings: Settings,
): Promise<InstallReport> {
  if (!remote) {
    return { changes: [], steps: ["No remote is chosen. Once there is one, run `git handoff init --remote NAME`."] };
  }
  const key = `remote.${remote.name}.fetch`;
  if (await isLarge(repository, remote, settings)) {
    const step = `${remote.name} has many handoffs, so \`git fetch\` leaves them, and each is fetched when it is needed.`;
    // An earlier `init` may not have reached the remote.
    const changes = await revertSettings(repository, [key]);
    return { changes, steps: [`${step} To keep them all here, run \`git handoff fetch\`, then this again.`] };
  }
  // A remote without refspecs fetches its HEAD, and a first refspec would end that.
  if ((await refspecsOf(repository, remote.name)).length === 0) {
    return {
      changes: [],
      steps: [`${remote.name} has no fetch refspec, so use \`git handoff fetch\` for its handoffs.`],
    };
  }
  const what = `\`git fetch\` brings the handoffs of ${remote.name}`;
  const refspecs = fetchRefspecs(remote.name, settings.ref).map((value) => ({ key, value, what, isList: true }));
  for (const { value } of refspecs) {
    if (formerName(value) !== value)
      await askGit(repository, ["config", "--local", "--fixed-value", "--unset-all", key, formerName(value)]);
  }
  return { changes: await addSettings(repository, refspecs), steps: [] };
}

/** In a new clone only the remote can tell. If it does not, plain `git fetch` may be the only fetch that gets through. */
async function isLarge(repository: Repository, remote: Remote, settings: Settings): Promise<boolean> {
  try {
    const store = await openStore(repository, settings);
    if (store.partial.has(remote.name) || (await refreshCopy(store, remote, true))) return true;
  } catch (error) {
    if (!(error instanceof HandoffError)) throw error;
  }
  await removeCopy(areaOf(repository, remote));
  return false;
}

async function setUpPublishing(project: Project, remote: Remote): Promise<InstallReport> {
  const { name, url } = remote;
  const repository = requireRepository(project);
  const pushedTo = (await codeRemotesFor(repository, name, project.settings.ref)).join(" or ");
  const what = `\`git push\` publishes handoffs to ${name}`;
  const settings: GitSetting[] = [
    { key: "handoff.remote", value: name, what },
    { key: "handoff.publishOnPush", value: "true", what },
  ];
  const readers = hasMode(project.settings, "encrypted")
    ? "They are encrypted, and a hook sends none until you confirm the list of keys with `git handoff push`."
    : "They quote your prompts, which become readable by everyone who can read that repository.";
  const warning = `Pushing a branch to ${pushedTo} now publishes its handoffs to ${name} (${url}) without asking. ${readers}`;
  const step = await requireAllowed(project.settings.policies, await destinationOf(repository, remote)).then(
    () => warning,
    (error: unknown) =>
      `No handoff will be published for now. ${asHandoffError(error).message} ${asHandoffError(error).hint}`,
  );
  return { changes: await addSettings(repository, settings), steps: [step] };
}

async function restoreNotes(repository: Repository, settings: Settings): Promise<InstallReport> {
  try {
    const isMended = await mendNotes(await openStore(repository, settings));
    return {
      changes: isMended ? [{ path: NOTES_REF, action: "updated", what: "notes that were missing" }] : [],
      steps: [],
    };
  } catch (error) {
    if (!(error instanceof HandoffError)) throw error;
    return { changes: [], steps: [`${error.message} ${error.hint}`] };
  }
}

/** A file that was changed twice for one purpose is listed once. */
function joined(outcomes: readonly InstallReport[]): InstallReport {
  const changes = outcomes.flatMap((outcome) => outcome.changes);
  return {
    changes: changes.filter(
      (change, index) => changes.findIndex(({ path, what }) => path === change.path && what === change.what) === index,
    ),
    steps: outcomes.flatMap((outcome) => outcome.steps),
  };
}
