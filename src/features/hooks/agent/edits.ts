import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Agent, AgentHooks } from "../../../agents/agent.ts";
import { HandoffError } from "../../../base/errors.ts";
import { quoteWords } from "../../../base/text.ts";
import { type Clone, ownPath } from "../../../git/own-files.ts";
import type { Repository } from "../../../git/repository.ts";
import { type FileEdit, isAsWritten } from "../install/changes.ts";
import { EXECUTABLE, readBytes } from "../install/files.ts";
import { programPath, readTemplate } from "../install/run-script.ts";
import type { Scope } from "../install/scope.ts";
import { plainHooks } from "./plain-hooks.ts";
import { faultIn, settingsIn, withHooks, withoutHooks } from "./settings-text.ts";

const INSTALLED_NOTE = "\n<!-- `git handoff init` updates and removes this file, unless you have edited it. -->\n";
const EXCLUSIONS = { start: "# git handoff: agents' hooks and skill\n", end: "# end of git handoff\n" };

export function hooksEdit(path: string, agent: Agent, hooks: AgentHooks, scope: Scope): FileEdit {
  const setup = hooks.settings;
  const plain = plainHooks(agent.name, hooks, scope);
  const checked = (text: string): string => {
    const fault = plain ? plain.faultIn(text) : faultIn(text, setup);
    if (!fault) return text;
    throw new HandoffError("invalid-config", `${path} ${fault}, so it was left as it is.`, {
      hint: "Fix it, then run the command again.",
    });
  };
  return {
    path,
    what: `${scope === "shared" ? "the team's hooks" : "hooks"} for ${agent.label}`,
    add: (text) => plain?.add(checked(text ?? "")) ?? withHooks(checked(text ?? ""), agent.name, hooks, scope),
    strip(text) {
      if (plain) return plain.strip(text);
      const rest = faultIn(text, setup) ? text : withoutHooks(text, setup, scope);
      const isEmpty = Object.keys(settingsIn(rest, setup)).every((key) => key === "version") && !/\/[/*]/.test(rest);
      return rest !== text && isEmpty ? null : rest;
    },
  };
}

/** From the top of a worktree. */
export function sharedHooksFile({ settings }: AgentHooks): string {
  return settings.sharedFile ?? settings.file;
}

export function skillPath(skillsFolder: string): string {
  return `${skillsFolder}/git-handoff/SKILL.md`;
}

export const SKILL = "skill";

/** The file is ours only while it is as we wrote it. Anyone else's stays, and so does one with an edit. */
export function skillEdit(owner: Clone, path: string): FileEdit {
  const file = { path, what: SKILL };
  const shipped = (): string => readFileSync(join(dirname(programPath()), "..", "skill", "SKILL.md"), "utf8");
  return {
    ...file,
    add: (text) => (text === null || isAsWritten(owner, file, text) ? shipped() + INSTALLED_NOTE : text),
    strip: (text) => text,
  };
}

/** Keeps files, named from a worktree's top, out of `git status` and so out of the fingerprint. `shown` are let back in. */
export function exclusionsEdit(
  { commonDir }: Repository,
  files: readonly string[],
  shown: readonly string[] = [],
): FileEdit {
  return {
    path: join(commonDir, "info", "exclude"),
    what: "agents' files kept untracked",
    add(text) {
      const { before, inside, after } = splitAtExclusions(text ?? "");
      const kept = inside.split(/^/m).filter((line) => !shown.some((file) => line === `/${file}\n`));
      const added = [...new Set(files)].map((file) => `/${file}\n`).filter((line) => !inside.includes(line));
      const gap = before === "" || before.endsWith("\n") ? "" : "\n";
      return before + gap + EXCLUSIONS.start + kept.join("") + added.join("") + EXCLUSIONS.end + after;
    },
    strip(text) {
      const { before, after } = splitAtExclusions(text);
      return before + after === text ? text : before + after || null;
    },
  };
}

/** The files that `exclusionsEdit` has hidden. */
export function excludedFiles(repository: Repository): string[] {
  const { inside } = splitAtExclusions(readBytes(exclusionsEdit(repository, []).path)?.toString() ?? "");
  return inside.split("\n").flatMap((line) => line.slice(1) || []);
}

function splitAtExclusions(text: string): { before: string; inside: string; after: string } {
  const start = text.indexOf(EXCLUSIONS.start);
  const end = start === -1 ? -1 : text.indexOf(EXCLUSIONS.end, start);
  if (end === -1) return { before: text, inside: "", after: "" };
  return {
    before: text.slice(0, start),
    inside: text.slice(start + EXCLUSIONS.start.length, end),
    after: text.slice(end + EXCLUSIONS.end.length),
  };
}

export function agentShimPath(repository: Clone): string {
  return ownPath(repository, "agent");
}

/** The script that the agents' settings name. Unlike them, it may hold this machine's paths. */
export function agentShimEdit(repository: Clone, scope: "local" | "global"): FileEdit {
  return {
    path: agentShimPath(repository),
    what: "the script that agents' hooks call",
    mode: EXECUTABLE,
    add() {
      const [node, program] = [process.execPath, programPath()];
      return readTemplate({ node, program }, "agent")
        .replace("@SCOPE@", scope)
        .replace(/@(NODE|GATE)@/g, (_, name) =>
          quoteWords([name === "NODE" ? node : join(dirname(program), "agent-gate.cjs")]),
        );
    },
    strip: () => null,
  };
}
