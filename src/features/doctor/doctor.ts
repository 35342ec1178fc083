import { existsSync } from "node:fs";
import type { Context } from "../../base/context.ts";
import type { Finding, Observation } from "../../base/diagnosis.ts";
import { asHandoffError } from "../../base/errors.ts";
import { userConfigPath } from "../../config/files.ts";
import { loadSettings } from "../../config/load.ts";
import { loadRepositoryConfig } from "../../config/repository-config.ts";
import { DEFAULT_SETTINGS } from "../../config/settings.ts";
import { openRepository, type Repository } from "../../git/repository.ts";
import { askGit, gitText } from "../../git/run.ts";
import type { Project } from "../../project/project.ts";
import { redactorFor } from "../../project/redactor.ts";
import { diagnoseAgentHooks } from "../hooks/agent/diagnose.ts";
import { checkGitHooks, checkHookLog } from "../hooks/git/diagnose.ts";
import type { Installation } from "../hooks/install/run-script.ts";
import { checkAgentStores } from "./agent-stores.ts";
import { checkEncryption } from "./encryption.ts";
import { checkRemote } from "./remote.ts";
import { checkSigning } from "./signing.ts";
import { checkNotes, checkStore } from "./store.ts";

interface DoctorOptions {
  installation: Installation;
  remote?: string | undefined;
  /** False keeps it off the network. */
  fetch?: boolean | undefined;
}

/**
 * Looks at everything that the tool depends on, and changes nothing. It takes a context, because opening a project is
 * one of the things that may be broken. A check that fails is a finding, and hides no other.
 */
export async function diagnose(context: Context, options: DoctorOptions): Promise<Finding[]> {
  const project = { context, repository: null as Repository | null, settings: DEFAULT_SETTINGS };
  const basics = [
    ...(await observe("git", () => checkGit(context))),
    ...(await observe("git", async () => {
      project.repository = await openRepository(context);
      return [describeRepository(project)];
    })),
    ...(await observe("config", async () => {
      const { settings, notices } = await loadSettings(context, project.repository);
      project.settings = settings;
      return describeConfig(project, notices);
    })),
  ];
  const rest = await Promise.all([
    observe("agents", () => checkAgentStores(project)),
    ...(project.repository ? checkClone(project, project.repository, options) : []),
  ]);
  return [...basics, ...rest.flat()];
}

function checkClone(project: Project, repository: Repository, options: DoctorOptions): Promise<Finding[]>[] {
  const { context, settings } = project;
  return [
    observe("git hooks", () => checkGitHooks(project, repository, options.installation)),
    observe("agent hooks", () => diagnoseAgentHooks(project)),
    observe("hook log", async () => checkHookLog(repository, context.now())),
    observe("store", () => checkStore(repository, settings, options.fetch !== false)),
    observe("notes", () => checkNotes(repository, settings)),
    observe("signatures", () => checkSigning(project)),
    observe("encryption", () => checkEncryption(project, repository, options)),
    observe("remote", () => checkRemote(repository, settings, options)),
  ];
}

async function observe(area: string, check: () => Promise<Observation[]>): Promise<Finding[]> {
  try {
    return (await check()).map((finding) => ({ area, ...finding }));
  } catch (error) {
    const { message, hint } = asHandoffError(error);
    return [{ area, state: "fault", text: message, fix: hint }];
  }
}

const OLDEST = { major: 2, minor: 38 };

async function checkGit(context: Context): Promise<Observation[]> {
  const version = await gitText(context, ["--version"]);
  const [major = 0, minor = 0] = /\d+\.\d+/.exec(version)?.[0].split(".").map(Number) ?? [];
  if (major > OLDEST.major || (major === OLDEST.major && minor >= OLDEST.minor)) {
    return [{ state: "ok", text: `Found ${version}.` }];
  }
  return [
    { state: "fault", text: `${version} is too old.`, fix: `Install git ${OLDEST.major}.${OLDEST.minor} or newer.` },
  ];
}

function describeRepository({ context, repository }: Project): Observation {
  if (repository?.root) return { state: "ok", text: `The worktree is ${repository.root}.` };
  if (repository) return { state: "note", text: `${repository.gitDir} has no worktree to capture.` };
  return {
    state: "note",
    text: `No repository was found at ${context.cwd}, so hooks, store and remote were not checked.`,
    fix: "Run this in your project's clone.",
  };
}

/** Says where the settings came from. Their values may be secrets, and stay out. */
async function describeConfig(project: Project, notices: readonly string[]): Promise<Observation[]> {
  const { context, repository, settings } = project;
  const [own, keys] = await Promise.all([
    repository?.root ? loadRepositoryConfig(repository.root) : null,
    askGit(context, ["config", "--name-only", "--get-regexp", "^handoff\\."]).catch(() => null),
    // Patterns are compiled only here.
    redactorFor(project, []),
  ]);
  const user = userConfigPath(context);
  const sources = [own?.name, existsSync(user) && user, keys && `git config (${keys.replaceAll("\n", ", ")})`].filter(
    Boolean,
  );
  const text = sources.length > 0 ? `Read ${sources.join(" and ")}.` : `The defaults apply; yours would be in ${user}.`;
  const missing = settings.allowedRoots.filter((root) => !existsSync(root));
  return [
    { state: "ok", text },
    ...notices.map((notice): Observation => ({ state: "note", text: notice })),
    ...missing.map(
      (root): Observation => ({ state: "note", text: `\`allowedRoots\` names ${root}, which does not exist.` }),
    ),
  ];
}
