import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect } from "vitest";
import { agentNamed } from "../../../src/agents/index.ts";
import { beginsEvent, isFirstCall } from "../../../src/features/hooks/agent/first-call.ts";
import { instructionsEdit } from "../../../src/features/hooks/agent/instructions.ts";
import { hasHooks, withHooks, withoutHooks } from "../../../src/features/hooks/agent/settings-text.ts";
import { checkGitHooks } from "../../../src/features/hooks/git/diagnose.ts";
import { installRunScript } from "../../../src/features/hooks/install/run-script.ts";
import { drainQueue } from "../../../src/project/hook-queue.ts";
import { openProject } from "../../../src/project/project.ts";
import { COMMAND, PROJECT, test } from "../../support/sandbox.ts";
import { callHook, runInstalledHook } from "./agent/support.ts";
import { filesUnder, handoffsIn, init, startSession, writeScript } from "./git/support.ts";

const SCOPES = ["local", "shared", "global", "plugin"];
const CODEX = ".codex/hooks.json";
const SILENT = { status: 0, stdout: "", stderr: "" };
const START = { session_id: "next", source: "startup" };

test("of events that look alike, each is handled once, whichever scopes call and in whatever order", () => {
  const events = fc
    .subarray(SCOPES, { minLength: 1 })
    .chain((scopes) => fc.array(fc.shuffledSubarray(scopes, { minLength: scopes.length }), { minLength: 1 }));
  fc.assert(
    fc.property(events, (all) => {
      const calls = [];
      for (const callers of all) {
        const handlers = callers.filter((scope) => calls.push(scope) && beginsEvent(calls));
        expect(handlers).toHaveLength(1);
      }
    }),
    { seed: 20, numRuns: 100 },
  );
});

test("a call is dropped only if another scope has that very event, or the hooks are off", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  const call = (scope, session_id = "s1", folder = repo) =>
    isFirstCall(sandbox.context(folder.dir), ["codex", "SessionEnd", ...scope], JSON.stringify({ session_id }));
  expect([await call([]), await call(["global"]), await call(["plugin"], "s2")]).toEqual([true, false, true]);
  // The clone's hook has been removed.
  expect(await call(["global"])).toBe(true);
  expect(await call(["plugin"], "s3", sandbox.folder("home"))).toBe(false);
  await repo.git("config", "hook.handoff.enabled", "no");
  expect(await call([], "s4")).toBe(false);
});

test("a command that runs no test leaves no mark, with the plugin alone too", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  await callHook(repo, ["codex", "SessionStart", "plugin"]);
  const call = (command) =>
    isFirstCall(
      sandbox.context(repo.dir),
      ["codex", "PreToolUse", "plugin"],
      JSON.stringify({ session_id: "s1", tool_name: "Bash", tool_use_id: "t1", tool_input: { command } }),
    );
  expect([await call("ls"), fs.existsSync(join(repo.dir, ".git/handoff/calls"))]).toEqual([false, false]);
  expect(await call("npm test")).toBe(true);
});

test("a file of init's that the user has edited is no longer ignored, so a pull keeps it", async ({ sandbox }) => {
  const team = await sandbox.repo();
  const mate = await sandbox.clone(team, "mate");
  await init(mate, "--agents", "claude,codex,gemini,qwen");
  const edit = (path) => mate.write(path, JSON.stringify({ ...JSON.parse(mate.read(path)), mine: true }));
  const shown = () => mate.git("ls-files", "--others", "--exclude-standard");

  for (const path of [CODEX, ".claude/settings.local.json"]) edit(path);
  mate.write(".qwen/settings.json", JSON.stringify(JSON.parse(mate.read(".qwen/settings.json"))));
  await callHook(mate, ["codex", "SessionStart"]);
  expect(await shown()).toBe(CODEX);

  const skill = ".claude/skills/git-handoff/SKILL.md";
  mate.write(skill, `${mate.read(skill)}My note.\n`);
  await mate.git("commit", "-q", "--allow-empty", "-m", "Mine");
  await handoffsIn(mate);
  expect(await shown()).toBe(`${skill}\n${CODEX}`);

  edit(".gemini/settings.json");
  const { steps } = await init(mate, "--agents", "codex,gemini");
  expect(steps.filter((step) => step.includes("no longer ignores"))).toEqual([expect.stringContaining(".gemini/")]);

  await team.commit("Share", { [CODEX]: "{}\n" });
  const pull = await mate.run("git", ["pull", "-q", "--no-rebase", "--no-edit"]);
  expect([pull.stderr, JSON.parse(mate.read(CODEX)).mine]).toEqual([expect.stringContaining(CODEX), true]);
});

test("an event of git that two hooks have queued is handled once", async ({ sandbox }) => {
  const gitDir = sandbox.folder("git");
  const commits = ["a", "a", "b", "a"];
  for (const [index, id] of commits.entries()) gitDir.write(`handoff/queue/${index}`, `post-commit\n${id} HEAD\nend\n`);
  const handled = [];
  await drainQueue({ gitDir: gitDir.dir }, async ({ rows }) => void handled.push(rows[0][0]));
  expect(handled).toEqual(["a", "b", "a"]);
});

test("each scope adds and removes only its own hooks in a file, and the team's serve the clone too", async () => {
  const hooks = await agentNamed("codex").hooks();
  const scopesIn = (text) => SCOPES.filter((scope) => hasHooks(text, hooks.settings, scope));
  const all = SCOPES.reduce((text, scope) => withHooks(text, "codex", hooks, scope), "");
  for (const scope of SCOPES) {
    expect(scopesIn(withoutHooks(all, hooks.settings, scope))).toEqual(SCOPES.filter((other) => other !== scope));
  }
  const shared = withHooks("", "codex", hooks, "shared");
  expect(withHooks(shared, "codex", hooks, "local")).toBe(shared);
});

test("init --global works in any repository, in no other folder, and is undone", async ({ sandbox }) => {
  const home = sandbox.folder("home");
  home.write(".claude/settings.json", '{\r\n\t"model": "opus"\r\n}');
  const before = filesUnder(home.dir);
  const repo = await sandbox.repo();
  sandbox.env.CODEX_HOME = join(home.dir, "codex");
  await init(home, "--global", "--agents", "claude,codex");
  delete sandbox.env.CODEX_HOME;
  const fire = (event, payload, cwd) => runInstalledHook(home, "codex/hooks.json", event, payload, { cwd });

  const installed = filesUnder(sandbox.root);
  expect(await fire("SessionStart", START, sandbox.folder("tmp"))).toEqual(SILENT);
  await repo.git("config", "hook.handoff.enabled", "false");
  expect(await fire("SessionStart", START, repo)).toEqual(SILENT);
  await repo.git("config", "--unset", "hook.handoff.enabled");
  expect([filesUnder(sandbox.root), fs.existsSync(join(repo.dir, ".git/handoff"))]).toEqual([installed, false]);

  const session = startSession(repo, "Add discounts.").say("Halfway.");
  const options = { cwd: repo, env: { CLAUDE_PROJECT_DIR: repo.dir } };
  await runInstalledHook(home, ".claude/settings.json", "SessionEnd", { session_id: session.id }, options);
  expect((await fire("SessionStart", START, repo)).stdout).toContain("Add discounts.");
  const call = { session_id: "next", tool_name: "Bash", tool_use_id: "t1", tool_input: { command: "npm test" } };
  await fire("PreToolUse", call, repo);
  await fire("PostToolUse", { ...call, tool_response: "# pass 3\n# fail 0" }, repo);
  expect(fs.readdirSync(join(repo.dir, ".git/handoff/runs"))).toHaveLength(1);

  const skill = ".agents/skills/git-handoff/SKILL.md";
  const edited = `${home.read(skill)}My note.\n`;
  home.write(skill, edited);
  expect((await init(home, "--global", "--agents", "claude,pi")).changes).toEqual([]);
  expect((await init(home, "--global", "--remove")).steps).toEqual([expect.stringContaining(`${skill} stays`)]);
  expect(home.read(skill)).toBe(edited);
  for (const name of [".agents", ".claude/projects"]) fs.rmSync(join(home.dir, name), { recursive: true });
  expect(filesUnder(home.dir)).toEqual({ ...before, ".local": "folder", ".local/share": "folder" });
});

test("init --shared serves a fresh clone, whose handoff leaves on the only branch that it may push", async ({
  sandbox,
}) => {
  const repo = await sandbox.repo();
  await init(repo, "--agents", "codex");
  await init(repo, "--shared", "--agents", "claude,codex");
  await repo.commit("Share");
  expect(await repo.git("ls-files")).toBe(`.claude/settings.json\n${CODEX}\nAGENTS.md\nREADME.md`);
  expect((await init(repo, "--remove")).steps).toEqual([expect.stringContaining("--shared` go on working")]);
  expect(await repo.git("status", "--porcelain")).toBe("");
  const origin = await sandbox.remote(repo);
  writeScript(origin, "hooks/update", '#!/bin/sh\ntest "$1" = refs/heads/claude/work\n');

  const cloud = await sandbox.clone(origin, "cloud");
  await cloud.git("switch", "-qc", "claude/work");
  const session = startSession(cloud, "Add discounts.").say("Halfway.");
  const env = { CLAUDE_PROJECT_DIR: cloud.dir };
  await runInstalledHook(cloud, ".claude/settings.json", "SessionEnd", { session_id: session.id }, { env });
  expect(await handoffsIn(cloud)).toMatchObject([{ trigger: "session_end" }]);
  await cloud.commit("Add discounts", { "discount.js": "1\n" });
  await cloud.git("handoff", "run", "--", "git", "diff", "--check");
  await cloud.git("handoff", "export", "--next", "Reject expired codes", "--output", "handoff.yaml");
  await cloud.commit("Hand over");
  await cloud.git("push", "-q", "origin", "HEAD");

  const laptop = await sandbox.clone(origin, "laptop", "--branch", "claude/work");
  fs.renameSync(join(laptop.dir, "handoff.yaml"), join(sandbox.root, "handoff.yaml"));
  const brief = await laptop.git("handoff", "resume", "../handoff.yaml");
  for (const text of ["Add discounts.", "Reject expired codes"]) expect(brief).toContain(text);
  expect(brief).toMatch(/`git diff --check` \| passed[^|]*\| yes/);

  await init(laptop, "--shared", "--remove");
  expect(fs.readdirSync(laptop.dir, { recursive: true }).filter((name) => /\.(?:json|md)$/.test(name))).toEqual([
    "README.md",
  ]);
});

test.for(["# Rules\n", "\ufeff# Rules\r\n\r\nBe brief.\r\n"])("the paragraph joins and leaves %j", (text) => {
  const { add, strip } = instructionsEdit("/");
  const joined = add(text);
  expect([joined.startsWith(text), add(joined), strip(`${joined}More`)]).toEqual([true, joined, `${text}More`]);
  expect(/[^\r]\n/.test(joined)).toBe(!text.includes("\r"));
  const edited = joined.replace("Run checks", "Always run checks");
  expect([add(edited), strip(edited)]).toEqual([edited, edited]);
});

test("doctor says that a copy from npx will not last", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  const project = await openProject(sandbox.context(repo.dir));
  fs.symlinkSync(PROJECT, join(sandbox.folder("home/.npm/_npx").dir, "git-handoff"));
  const program = COMMAND.replace(PROJECT, `${sandbox.home}/.npm/_npx/git-handoff/`);
  installRunScript(project.repository, { node: process.execPath, program });
  const [found] = await checkGitHooks(project, project.repository, { node: process.execPath, program: COMMAND });
  expect(found).toMatchObject({
    text: expect.stringContaining("temporary copy"),
    fix: expect.stringMatching(/^Install/),
  });
});

test("the plugin is what `npm run plugin` writes", ({ sandbox }) => {
  const fresh = sandbox.folder("fresh");
  execFileSync(process.execPath, [join(PROJECT, "scripts/plugin.mjs"), fresh.dir]);
  const textsIn = (root, folder) =>
    Object.entries(filesUnder(join(root, folder))).map(([name, text]) => [name, text.replace(/^\d+ /, "")]);
  for (const folder of ["plugin", ".claude-plugin"])
    expect(textsIn(PROJECT, folder)).toEqual(textsIn(fresh.dir, folder));
});
