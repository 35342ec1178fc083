import fs from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { agentNamed, readHookCall } from "../../../../src/agents/index.ts";
import { diagnoseAgentHooks } from "../../../../src/features/hooks/agent/diagnose.ts";
import { hooksEdit } from "../../../../src/features/hooks/agent/edits.ts";
import { withHooks } from "../../../../src/features/hooks/agent/settings-text.ts";
import { applyEdit } from "../../../../src/features/hooks/install/changes.ts";
import { openRepository } from "../../../../src/git/repository.ts";
import { openProject } from "../../../../src/project/project.ts";
import { readJournal } from "../../../../src/workspace/journal.ts";
import { fingerprint } from "../../../support/fingerprint.ts";
import { test } from "../../../support/sandbox.ts";
import { callHook } from "./support.ts";

const command = "npm test";
const reportOf = (code: number) => `# tests 3\n# pass ${3 - code}\n# fail ${code}`;
const open = (folder) => openRepository(folder.sandbox.context(folder.dir));
const journal = async (folder) => readJournal(await open(folder), { since: null, fingerprint: null });

/** For each agent, the payload of a call, and the event and fields that follow its end, as its client sends them. */
const SHELLS = {
  claude: {
    call: (input) => ({ tool_name: "PowerShell", tool_use_id: "t1", tool_input: { command, ...input } }),
    end: (code) =>
      code
        ? ["PostToolUseFailure", { error: `Exit code 1\n${reportOf(1)}` }]
        : ["PostToolUse", { tool_response: { stdout: reportOf(0) } }],
  },
  gemini: {
    call: (input) => ({ tool_name: "run_shell_command", tool_input: { command, ...input } }),
    end(code) {
      const report = `Output: ${reportOf(code)}\n${code ? "Exit Code: 1\n" : ""}Process Group PGID: 50`;
      return ["AfterTool", { tool_response: { llmContent: `<untrusted_context>\n${report}\n</untrusted_context>` } }];
    },
  },
  qwen: {
    call: (input) => ({ tool_name: "run_shell_command", tool_use_id: "t1", tool_input: { command, ...input } }),
    end(code) {
      const report = `Command: ${command}\nDirectory: (root)\nOutput: ${reportOf(code)}\nError: (none)\nExit Code: ${code}\nSignal: (none)\nProcess Group PGID: (none)`;
      return code
        ? ["PostToolUseFailure", { error: report, is_interrupt: false }]
        : ["PostToolUse", { tool_response: { llmContent: report } }];
    },
  },
  copilot: {
    call: (input) => ({ toolName: "bash", toolArgs: { command, ...input } }),
    end: (code, last = `<shellId: 0 completed with exit code ${code}>`) => [
      "postToolUse",
      { toolResult: { resultType: "success", textResultForLlm: `${reportOf(code)}\n${last}` } },
    ],
  },
  grok: {
    call: (input) => ({ tool_name: "run_terminal_command", tool_use_id: "t1", tool_input: { command, ...input } }),
    end: (exit_code, _, current_dir) => [
      "PostToolUse",
      { tool_response: { exit_code, current_dir, output_for_prompt: `exit: ${exit_code}\n${reportOf(exit_code)}` } },
    ],
  },
  droid: {
    call: (input) => ({ tool_name: "Execute", tool_input: { command, ...input } }),
    end: (code) => ["PostToolUse", { tool_response: `${reportOf(code)}\n\n[Process exited with code ${code}]` }],
  },
  cursor: {
    call: (input) => ({ tool_name: "Shell", tool_use_id: "t1", tool_input: { command, cwd: ".", ...input } }),
    end: (exitCode) => ["postToolUse", { tool_output: JSON.stringify({ output: reportOf(exitCode), exitCode }) }],
  },
};

async function start(repo, agent: string, input = {}) {
  const [before] = (await agentNamed(agent).hooks()).settings.shell.events;
  await callHook(repo, [agent, before], SHELLS[agent].call(input));
}

async function run(repo, agent: string, { code = 0, input = {}, last = undefined, shellIn = repo.dir } = {}) {
  const [event, end] = SHELLS[agent].end(code, last, shellIn);
  await start(repo, agent, input);
  await callHook(repo, [agent, event], { ...SHELLS[agent].call(input), ...end });
  return journal(repo);
}

test.for(Object.keys(SHELLS))("a pass and a failure in %s are observed", async (provider, { sandbox }) => {
  const repo = await sandbox.repo();
  await run(repo, provider);
  const observed = { session: { provider, id: "s1" }, cwd: ".", fingerprint: await fingerprint(await open(repo)) };
  expect(await run(repo, provider, { code: 1 })).toMatchObject([
    { ...observed, outcome: "passed", exit_code: 0 },
    { ...observed, outcome: "failed", exit_code: 1 },
  ]);
});

test("a run is placed in the folder that its call names, and on the tree after a refusal", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  repo.write("web/a.js", "1");
  await start(repo, "gemini", { dir_path: "web" });
  repo.write("web/a.js", "2");
  expect(await run(repo, "gemini", { input: { dir_path: "web" } })).toMatchObject([
    { cwd: "web", outcome: "passed", fingerprint: await fingerprint(await open(repo)) },
  ]);
});

test("a run whose end or folder is not known is left to the history", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  for (const [agent, options] of [
    ["gemini", { input: { is_background: true } }],
    ["copilot", { last: "<command with shellId: 0 is still running after 30 seconds>" }],
    ["copilot", { last: "<exited with exit code 0>" }],
    ["copilot", { input: { shellId: "main" } }],
    ["grok", { shellIn: `${repo.dir}/web` }],
    ["cursor", { input: { cwd: "" } }],
  ])
    expect(await run(repo, agent, options), agent).toEqual([]);
});

const TIME = { timestamp: "2026-12-30T05:23:41.966Z" };

test.for([
  ["claude", TIME, "copilot"],
  ["claude", { ...TIME, transcript_path: "C:\\a\\session-state\\s1\\events.jsonl" }, "copilot"],
  ["claude", { transcript_path: "/a/s1.jsonl" }, "claude"],
  ["claude", { ...TIME, hookEventName: "session_end", workspaceRoot: "/a" }, "grok"],
  ["gemini", TIME, "gemini"],
])("in the hook for %s, %j comes from %s", async ([installedFor, payload, sender]) => {
  const call = await readHookCall(installedFor, "SessionEnd", { session_id: "s1", ...payload });
  expect(call.session.provider).toBe(sender);
});

test("Copilot CLI, which runs both sets of hooks, uses up one offer and gets it in its dialect", async ({
  sandbox,
}) => {
  const repo = await sandbox.repo();
  await repo.json("export", "--no-session", "--objective", "Add codes");
  for (const session_id of ["s1", "s2"]) {
    const replies = [
      await callHook(repo, ["claude", "SessionStart"], { session_id, ...TIME }),
      await callHook(repo, ["copilot", "sessionStart"], { session_id, timestamp: 1 }),
    ];
    expect([JSON.parse(replies[0]).additionalContext, replies[1]]).toEqual([expect.stringContaining("Add codes"), ""]);
  }
  expect(await callHook(repo, ["claude", "SessionStart"], { session_id: "s3" })).toContain("Add codes");
});

test("doctor says what init would add to the hooks of an earlier release", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  await repo.handoff("init", "--agents", "claude,gemini");
  const [claude, gemini] = await Promise.all(["claude", "gemini"].map((name) => agentNamed(name).hooks()));
  const events = gemini.settings.events.filter((event) => !event.endsWith("Tool"));
  repo.write(gemini.settings.file, withHooks("", "gemini", { ...gemini, settings: { ...gemini.settings, events } }));
  repo.write(claude.settings.file, repo.read(claude.settings.file).replaceAll("Bash|PowerShell", "Bash"));
  const found = await diagnoseAgentHooks(await openProject(sandbox.context(repo.dir)));
  expect(found.filter(({ text }) => /^(?:Claude|Gemini)/.test(text))).toMatchObject([
    { state: "note", text: expect.stringContaining("PowerShell"), fix: expect.stringContaining("init") },
    { state: "note", text: expect.stringContaining("BeforeTool, AfterTool, which observe test runs") },
  ]);
});

test("`init --remove` also takes out the hooks that an earlier release left where Droid does not read them", async ({
  sandbox,
}) => {
  const repo = await sandbox.repo();
  const [droid, project] = [agentNamed("droid"), await openProject(sandbox.context(repo.dir))];
  applyEdit(
    project.repository,
    hooksEdit(join(repo.dir, ".factory/settings.local.json"), droid, await droid.hooks(), "local"),
  );
  await repo.handoff("init", "--agents", "droid");
  expect(fs.readdirSync(join(repo.dir, ".factory"))).toEqual(["settings.json", "settings.local.json", "skills"]);
  await repo.handoff("init", "--remove");
  expect(fs.readdirSync(repo.dir)).toEqual([".git", "README.md"]);
});
