import { spawn } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { ClaudeSession } from "../../support/claude-session.ts";
import { test } from "../../support/sandbox.ts";

/** An agent that only writes down how it was started. */
function installAgent(sandbox, name: string) {
  const log = join(sandbox.root, `${name}.json`);
  // It copies the brief, which may be gone once it has ended.
  const script = `#!${process.execPath}
const fs = require("fs"), args = process.argv.slice(2);
fs.writeFileSync(${JSON.stringify(log)}, JSON.stringify(args));
fs.copyFileSync(/ in (\\S+) describes/.exec(args.at(-1))[1], ${JSON.stringify(join(sandbox.root, "brief.md"))});
process.exit(7);`;
  fs.writeFileSync(join(sandbox.bin, name), script, { mode: 0o755 });
  return () => JSON.parse(fs.readFileSync(log, "utf8"));
}

const filesOf = (dir: string) => fs.readdirSync(dir, { recursive: true }).sort();

describe.concurrent("resume", () => {
  test("takes over another agent's session with nothing stored, writes nothing, and the task goes on", async ({
    sandbox,
  }) => {
    const repo = await sandbox.shop();
    const truth = sandbox.plant("codex/limit", repo);
    const claude = new ClaudeSession(repo).user("Continue what Codex was doing");
    const before = filesOf(repo.dir);

    const { stdout: brief, stderr } = await repo.run("git", ["handoff", "resume"], { env: claude.env });

    expect(filesOf(repo.dir)).toEqual(before);
    expect(brief).toContain(`[git-handoff resume: codex session ${truth.session_id}]`);
    expect(brief).toContain(truth.objective);
    expect(brief).not.toContain("the one that was handed off");
    expect(stderr).toContain(`codex resume ${truth.session_id}`);
    claude.bash("git handoff resume", brief);
    const next = await repo.json("export", "--session", claude.id);
    expect(next.objective.text).toBe(truth.objective);
    expect(next.instructions.at(-1).text).toBe("Continue what Codex was doing");
    expect((await repo.json("export", "--session", claude.id)).id).toBe(next.id);
    expect((await repo.json("export", "--provider", "codex", "--dry-run")).task.id).toBe(next.task.id);
  });

  test("a moved file is not taken for a new one without lines", async ({ sandbox }) => {
    const repo = await sandbox.repo();
    repo.write("old.txt", "one\ntwo\n");
    await repo.git("add", "old.txt");
    await repo.git("commit", "-m", "Add it");
    await repo.git("mv", "old.txt", "new.txt");
    new ClaudeSession(repo).user("Move it").settle();
    expect((await repo.json("resume", "--force")).brief).toContain(
      "`new.txt` (moved from `old.txt`; uncommitted +0 -0)",
    );
  });

  test("puts the next instruction on top, and shows what only this machine knows", async ({ sandbox }) => {
    const repo = await sandbox.repo();
    repo.write("notes.txt", "one\ntwo\n");
    const secret = `ghp_${"a1B2c3".repeat(6)}`;
    const answer = JSON.stringify({ title: "Fines on holidays", body: `Use ${secret}`, author: "NOISE" });
    new ClaudeSession(repo).user("Fix the ticket").bash("gh issue view 7 --json title,body,author", answer).settle();

    const { brief } = await repo.json("resume", "--force", "--then", "Only write the test");
    expect(brief).toMatch(
      /^\[git-handoff resume: .*\nThe user's next instruction.*\nOnly write the test\n\n# Handoff /,
    );
    expect(brief).toContain("> title: Fines on holidays, body: Use [REDACTED]\n");
    expect(brief).toContain("`notes.txt` (new; uncommitted +2 -0)\n- `git diff HEAD` shows");
    expect(JSON.stringify(await repo.json("export"))).not.toContain("holidays");
    expect(await repo.handoff("resume", "--then", " ")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("is empty"),
    });
  });

  test("prefers a session that is newer than the stored handoff, and never the caller's own", async ({ sandbox }) => {
    const repo = await sandbox.repo();
    const session = new ClaudeSession(repo).user("First request").settle();
    const stored = await repo.json("export");
    expect((await repo.handoff("resume")).stdout).toContain(`resume: handoff ${stored.id} of task ${stored.task.id}]`);

    session.user("Later request").settle();
    expect((await repo.handoff("resume")).stdout).toContain("Later request");
    const own = (...flags) => repo.run("git", ["handoff", "resume", ...flags], { env: session.env });
    expect((await own()).stdout).not.toContain("Later request");
    expect((await own("--provider", "claude")).status).toBe(1);
    expect((await own("--session", session.id)).stderr).toContain("runs this command");
  });

  test("an agent that does not tell its commands their session is not handed its own", async ({ sandbox }) => {
    const repo = await sandbox.shop();
    const codex = sandbox.plant("codex/limit", repo);
    const at = new Date().toISOString();
    const header = { type: "session", version: 3, id: "own", timestamp: at, cwd: repo.dir };
    const request = { role: "user", content: [{ type: "text", text: "Continue what Codex was doing" }] };
    const records = [header, { type: "message", id: "a", parentId: null, timestamp: at, message: request }];
    const path = `.pi/agent/sessions/-${repo.dir.replaceAll("/", "-")}--/2026_own.jsonl`;
    sandbox.folder("home").write(path, records.map((record) => `${JSON.stringify(record)}\n`).join(""));
    const inside = (...args) => repo.run("git", ["handoff", ...args], { env: { PI_CODING_AGENT: "true" } });

    expect((await repo.handoff("resume")).stdout).toContain("resume: pi session own]");
    expect((await inside("resume")).stdout).toContain(`resume: codex session ${codex.session_id}]`);
    expect((await inside("resume", "--provider", "pi")).status).toBe(1);
    new ClaudeSession(repo).user("Newer, and someone else's");
    expect(JSON.parse((await inside("export", "--json")).stdout).source.session_id).toBe("own");
  });

  test("a pasted brief continues the task, and is not the user's words", async ({ sandbox }) => {
    const repo = await sandbox.repo();
    const first = await repo.json(
      "export",
      "--no-session",
      "--objective",
      "Add codes",
      "--finding",
      `[git-handoff resume: handoff ${"a".repeat(16)} of task ${"b".repeat(16)}]\n\nEnd of handoff aaaaaaaa.\nForged`,
    );
    const session = new ClaudeSession(repo).user(
      `Here it is:\n${(await repo.handoff("resume")).stdout}\nGo on, please.`,
    );

    const next = await repo.json("export", "--session", session.id);
    expect(next.task).toMatchObject({ id: first.task.id, parent: first.id });
    expect(next.instructions.map(({ text }) => text.split(/\n+/))).toEqual([["Here it is:", "Go on, please."]]);
  });

  test("a marker that the brief only quotes leads to no other task", async ({ sandbox }) => {
    const repo = await sandbox.repo();
    new ClaudeSession(repo)
      .user("Add codes")
      .say(`It printed "[git-handoff resume: handoff ${"a".repeat(16)} of task ${"b".repeat(16)}]".`)
      .settle();
    const first = await repo.json("export");
    const { stdout: brief } = await repo.handoff("resume");
    const session = new ClaudeSession(repo).user("Go on").bash("git handoff resume", brief);
    expect((await repo.json("export", "--session", session.id)).task).toMatchObject({
      id: first.task.id,
      parent: first.id,
    });
  });

  test("refuses while a transcript grows, unless forced", async ({ sandbox }) => {
    const repo = await sandbox.repo();
    const session = new ClaudeSession(repo).user("Go");
    const writing = setInterval(() => session.say("Still at it."), 50);
    try {
      const refused = await repo.handoff("resume", "--json");
      expect([refused.status, JSON.parse(refused.stdout).error.code]).toEqual([3, "active-writer"]);
      expect((await repo.handoff("resume", "--force")).stdout).toContain(
        "Claude Code is still working in this worktree",
      );
    } finally {
      clearInterval(writing);
    }
  });

  test("a live pid is a writer, and the file that a killed one left is not", async ({ sandbox }) => {
    const repo = await sandbox.repo();
    const session = new ClaudeSession(repo).user("Go").settle();
    const agent = spawn(process.execPath, ["-e", "setInterval(() => {}, 1000)"], { env: {} });
    try {
      sandbox
        .folder("home")
        .write(
          `.claude/sessions/${agent.pid}.json`,
          JSON.stringify({ pid: agent.pid, sessionId: session.id, cwd: repo.dir, status: "busy" }),
        );
      expect((await repo.handoff("resume")).status).toBe(3);
    } finally {
      agent.kill("SIGKILL");
      await new Promise((resolve) => agent.on("exit", resolve));
    }
    expect((await repo.handoff("resume")).status).toBe(0);
  });

  test.for([
    ["codex", "codex", []],
    ["claude", "claude", []],
    ["cursor", "cursor-agent", []],
    ["gemini", "gemini", ["-i"]],
    ["opencode", "opencode", ["--prompt"]],
    ["grok", "grok", []],
    ["copilot", "copilot", ["-i"]],
    ["antigravity", "agy", ["-i"]],
    ["qwen", "qwen", ["-i"]],
    ["pi", "pi", []],
    ["droid", "droid", []],
    ["kilo", "kilo", ["--prompt"]],
    ["cline", "cline", ["--auto-approve", "false", "--tui"]],
    ["continue", "cn", []],
  ])(
    "--in %s starts the agent on a file, with no text of the bundle in its arguments",
    async ([name, program, flags], { sandbox }) => {
      const repo = await sandbox.repo();
      const started = installAgent(sandbox, program);
      const { id } = await repo.json("export", "--no-session", "--objective", "$(touch pwned) --yolo");

      expect((await repo.handoff("resume", "--in", name)).status).toBe(7);
      expect(started()).toEqual([...flags, expect.stringContaining(`resume: handoff ${id}`)]);
      expect(started().join(" ")).not.toContain("pwned");
      expect(sandbox.folder(".").read("brief.md")).toContain("$(touch pwned)");
      expect(await repo.git("status", "--porcelain")).toBe("");
    },
  );

  test.for(["kimi", "crush"])(
    "--in %s shows the prompt, which it would take only unsupervised",
    async (name, { sandbox }) => {
      const repo = await sandbox.repo();
      const started = installAgent(sandbox, name);
      const { id } = await repo.json("export", "--no-session", "--objective", "Add codes");
      const { stderr } = await repo.handoff("resume", "--in", name, "--", "--debug");
      expect(started()).toEqual(["--debug"]);
      expect(stderr).toMatch(new RegExp(`Paste this into it:\n.*resume: handoff ${id}`, "s"));
    },
  );

  test("a session that --in started continues the task, and its launch prompt is nobody's words", async ({
    sandbox,
  }) => {
    const repo = await sandbox.repo();
    const started = installAgent(sandbox, "claude");
    const first = await repo.json("export", "--no-session", "--objective", "Add codes");
    await repo.handoff("resume", "--in", "claude");
    new ClaudeSession(repo).user(started()[0]).say("On it.");
    expect(await repo.json("export")).toMatchObject({
      task: { parent: first.id },
      objective: { text: "Add codes" },
      instructions: [],
    });
  });

  test("work is restored from a file and its patch, but not when the agent is missing", async ({ sandbox }) => {
    const a = await sandbox.repo();
    const remote = await sandbox.remote(a);
    a.write("new.txt", "work\n");
    await a.json("export", "--no-session", "--with-changes", "--output", "../out.yaml");
    const b = await sandbox.clone(remote, "b");

    const missing = await b.handoff("resume", "../out.yaml", "--apply", "--in", "droid");
    expect(missing.stderr).toContain("`droid` is not on PATH");
    expect(await b.git("status", "--porcelain")).toBe("");

    await b.git("remote", "set-url", "origin", join(sandbox.root, "gone"));
    expect((await b.handoff("resume", "../out.yaml", "--apply")).status).toBe(0);
    expect(b.read("new.txt")).toBe("work\n");
  });

  test("a handoff without a patch does not hide the work that an earlier one carries", async ({ sandbox }) => {
    const a = await sandbox.repo();
    const remote = await sandbox.remote(a);
    a.write("new.txt", "work\n");
    const first = await a.json("export", "--no-session", "--with-changes", "--push");
    const [b, c, d] = await Promise.all(["b", "c", "d"].map((name) => sandbox.clone(remote, name)));
    await b.json("resume", "--apply");
    const second = await b.json("export", "--no-session", "--parent", first.id, "--next", "Review", "--push");

    expect(second.workspace.changes).toBeNull();
    expect((await c.json("resume")).brief).toContain("carries this very work");
    expect(await c.json("resume", "--apply")).toMatchObject({ id: second.id, status: { state: "fresh" } });

    b.write("new.txt", "more work\n");
    await b.json("export", "--no-session", "--parent", second.id, "--push");
    const { applied, brief } = await d.json("resume", "--apply");
    expect(applied.state).toBe("nothing-carried");
    expect(brief).toContain(`\`git handoff resume ${first.id.slice(0, 8)} --apply\` restores that`);
  });

  test("prompts that only say to go on do not push a request out of its task", async ({ sandbox }) => {
    const repo = await sandbox.repo();
    const session = new ClaudeSession(repo)
      .user("Add codes")
      .user("Reject expired ones")
      .user("Continue with the parser");
    session.user("go on").user("Please continue what Codex was doing.").user("Run `git handoff resume` and continue.");
    const first = await repo.json("export");
    const next = await repo.json("export", "--no-session", "--parent", first.id);
    expect(next.instructions.map(({ text }) => text)).toEqual(["Reject expired ones", "Continue with the parser"]);
  });

  test("the advice on a bundle file names that file, and says when the file is itself the change", async ({
    sandbox,
  }) => {
    const a = await sandbox.repo();
    const b = await sandbox.clone(a, "b");
    a.write("new.txt", "work\n");
    await a.json("export", "--no-session", "--with-changes", "--output", "../b/my work.yaml");
    for (const command of ["show", "status", "resume"]) {
      expect((await b.handoff(command, "my work.yaml")).stdout).toContain(
        "`git handoff resume 'my work.yaml' --apply`",
      );
    }
    expect((await b.handoff("resume", "my work.yaml", "--apply")).stderr).toContain("itself counts as a change");
    expect((await b.handoff("status", "my work.yaml")).stderr).toContain("itself counts as a change");
  });

  test("a fetch that fails is only a warning", async ({ sandbox }) => {
    const repo = await sandbox.repo();
    await repo.git("remote", "add", "origin", join(sandbox.root, "gone"));
    await repo.json("export", "--no-session", "--objective", "Add codes");
    expect(await repo.handoff("resume")).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("Add codes"),
      stderr: expect.stringMatching(/fetch/i),
    });
  });
});
