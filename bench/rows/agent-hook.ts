import { equal } from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { compare } from "../measure.ts";
import { freshSite, handoff, run } from "../site.ts";
import { type Row, ratio } from "../table.ts";

/** The command line that `init` gives Claude Code, around a command that is no test. */
export const agentHookRow: Row = {
  name: "agent-hook",
  rounds: 21,
  run: (rounds) => {
    const site = freshSite("agent-hook");
    site.env.CLAUDE_PROJECT_DIR = site.cwd;
    handoff(site, "init", "--agents", "claude");
    const { hooks } = JSON.parse(readFileSync(join(site.cwd, ".claude/settings.local.json"), "utf8"));
    const lineOf = (event: string): string[] => ["sh", "-c", hooks[event][0].hooks[0].command];
    const session = { session_id: "s1", cwd: site.cwd };
    run(site, lineOf("SessionStart"), JSON.stringify({ ...session, source: "startup" }));

    const call = { ...session, tool_name: "Bash", tool_use_id: "t1", tool_input: { command: "git status | head" } };
    const check = (stdout: string): void => equal(stdout, "");
    const hook = (event: string) => ({ site, argv: lineOf(event), input: JSON.stringify(call), check });
    const bare = { site, argv: [process.execPath, "-e", "0"], check };
    const [base, before, after] = compare([bare, hook("PreToolUse"), hook("PostToolUse")], rounds);
    return Object.entries({ before, after }).map(([when, cost]) =>
      ratio(`an agent's hook ${when} a command that is no test`, cost, ["`node -e 0`", base.cpu], { must: 1.5 }),
    );
  },
};
