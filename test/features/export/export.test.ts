import fs from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { parse } from "yaml";
import { ClaudeSession } from "../../support/claude-session.ts";
import { test } from "../../support/sandbox.ts";

const minutesAgo = (minutes: number) => () => new Date(Date.now() - minutes * 60_000);

describe.concurrent("choosing a session", () => {
  test("the caller's comes first, else the newest, with its rivals named", async ({ sandbox }) => {
    const repo = await sandbox.repo();
    const old = new ClaudeSession(repo, minutesAgo(600)).user("Yesterday's work").settle();
    const caller = new ClaudeSession(repo, minutesAgo(9)).user("The caller's work").settle();
    const newest = new ClaudeSession(repo, minutesAgo(5)).user("The newest work").settle();

    const { stdout, stderr } = await repo.handoff("export", "--dry-run");
    expect(parse(stdout).source.session_id).toBe(newest.id);
    expect(stderr).toContain(`Also recent: Claude Code session ${caller.id}`);
    expect(stderr).not.toContain(old.id);

    const called = await repo.run("git", ["handoff", "export", "--json"], { env: caller.env });
    expect(JSON.parse(called.stdout).source.session_id).toBe(caller.id);
    expect(called.stderr).toContain("which runs this command");
    expect((await repo.json("export", "--thread-id", old.id.slice(0, 8))).objective.text).toBe("Yesterday's work");
  });

  test("a session in which the user has said nothing is passed over", async ({ sandbox }) => {
    const repo = await sandbox.repo();
    const spoken = new ClaudeSession(repo, minutesAgo(5)).user("Real work");
    const empty = new ClaudeSession(repo).user("<command-name>/clear</command-name>");
    const { stdout } = await repo.run("git", ["handoff", "export", "--json"], { env: empty.env });
    expect(JSON.parse(stdout).source.session_id).toBe(spoken.id);
  });

  test("an id is no permission for another repository, a nested one, or a look-alike folder", async ({ sandbox }) => {
    const repo = await sandbox.repo("a-b");
    const others = [await sandbox.repo("other"), await sandbox.repo("a-b/vendor/lib"), await sandbox.repo("a/b")];
    for (const other of others) {
      const session = new ClaudeSession(other).user("PRIVATE");
      const { stdout, status } = await repo.handoff("export", "--session", session.id, "--json");
      expect([status, JSON.parse(stdout).error.code]).toEqual([1, "not-authorized"]);
      expect(stdout).not.toContain("PRIVATE");
      expect((await repo.json("export", "--file", session.path, "--dry-run")).objective.text).toBe("PRIVATE");
    }
    expect((await repo.json("sessions")).sessions).toEqual([]);
    expect((await repo.json("export")).error).toMatchObject({
      code: "no-session",
      hint: expect.stringContaining("--no-session"),
    });
  });

  test("a session that began in the main checkout and worked in a linked worktree captures that worktree", async ({
    sandbox,
  }) => {
    const repo = await sandbox.repo();
    await repo.git("worktree", "add", "-qb", "fix", "../linked");
    const linked = sandbox.folder("linked");
    linked.write("retry.ts", "// half done\n");
    new ClaudeSession(repo).user("Fix the retry").edit(join(linked.dir, "retry.ts"));

    const bundle = await repo.json("export");
    expect(bundle.files).toMatchObject([{ path: "retry.ts" }]);
    expect(bundle.workspace).toMatchObject({ name: "linked", git: { branch: "fix", dirty: [{ path: "retry.ts" }] } });
    expect((await linked.json("export")).id).toBe(bundle.id);
  });

  test("paths are relative in a session that came through a symbolic link, or from another machine", async ({
    sandbox,
  }) => {
    const repo = await sandbox.repo();
    repo.write("src/keep", "");
    fs.symlinkSync(repo.dir, join(sandbox.root, "link"));
    const linked = new ClaudeSession(sandbox.folder("link")).user("Go").edit("src/a.js");
    const copied = new ClaudeSession({ sandbox, dir: "/Users/kim/shop/src" })
      .user("Look at /Users/kim/shop/src/a.js")
      .edit("a.js");

    expect((await repo.json("export", "--session", linked.id)).files).toMatchObject([{ path: "src/a.js" }]);
    expect(await repo.json("export", "--file", copied.path)).toMatchObject({
      objective: { text: "Look at src/a.js" },
      files: [{ path: "src/a.js" }],
    });
  });

  test("among many sessions, neither other worktrees' nor freshly copied files hide the newest", async ({
    sandbox,
  }) => {
    const repo = await sandbox.repo();
    await repo.git("worktree", "add", "-q", "../repo-linked");
    const written = (folder, minutes: number, changed = minutes) => {
      const session = new ClaudeSession(folder, minutesAgo(minutes)).user(`Work of ${minutes} minutes ago`);
      fs.utimesSync(session.path, minutesAgo(changed)(), minutesAgo(changed)());
      return session.id;
    };
    const series = (folder, first: number, changed?: number) =>
      Array.from({ length: 30 }, (_, index) => written(folder, first + index, changed));
    const linked = series(sandbox.folder("repo-linked"), 10);
    const own = series(repo, 100);
    const copied = series(repo, 1000, 1);

    expect((await repo.json("export")).source.session_id).toBe(own[0]);
    for (const limit of [3, 45, 90]) {
      const { sessions, truncated } = await repo.json("sessions", "--limit", String(limit));
      expect(sessions.map(({ session_id }) => session_id)).toEqual([...linked, ...own, ...copied].slice(0, limit));
      expect(truncated).toBe(limit < 90);
    }
  });

  test("sessions are listed newest first, redacted, with their resume commands", async ({ sandbox }) => {
    const repo = await sandbox.repo();
    new ClaudeSession(repo, minutesAgo(9)).user("Earlier");
    const newest = new ClaudeSession(repo, minutesAgo(7)).user("Log in at https://kim:opensesame@example.com now");
    const { sessions, truncated } = await repo.json("sessions", "--limit", "1");
    expect(truncated).toBe(true);
    expect(sessions).toEqual([
      {
        provider: "claude",
        session_id: newest.id,
        cwd: repo.dir,
        title: "Log in at https://kim:[REDACTED]@example.com now",
        updated_at: expect.any(String),
        resume_command: `claude --resume ${newest.id}`,
        state: "stopped",
        resets_at: null,
      },
    ]);
  });
});

describe.concurrent("what is stored", () => {
  test("an unchanged export returns the existing handoff, and a grown session continues it", async ({ sandbox }) => {
    const repo = await sandbox.repo();
    const session = new ClaudeSession(repo).user("Go").say("Done.");
    const first = await repo.json("export", "--next", "Ship it with token=abcd1234efgh5678", "--max-bytes", "4096");
    const tip = await repo.git("rev-parse", "refs/handoff/store");

    for (const flags of [[], ["--next", "Ship it with token=abcd1234efgh5678"]]) {
      expect((await repo.handoff("export", "--max-bytes", "4096", ...flags)).stdout).toContain(
        `Nothing changed since handoff ${first.id.slice(0, 8)}`,
      );
    }
    expect(await repo.git("rev-parse", "refs/handoff/store")).toBe(tip);
    session.user("More");
    expect(await repo.json("export")).toMatchObject({
      task: { id: first.task.id, parent: first.id },
      next_actions: first.next_actions,
    });
  });

  test("a task keeps its --omit, with what was quoted from there, until it is given again", async ({ sandbox }) => {
    const repo = await sandbox.repo();
    const session = new ClaudeSession(repo).user("Go").say("Done.").user("Never mention PROJECT-X.");
    await repo.json("export", "--omit", "instructions,commands");
    session.say("Understood.");

    const later = await repo.json("export");
    expect(JSON.stringify(later)).not.toContain("PROJECT-X");
    expect(later.completeness).toMatchObject({ withheld: ["instructions", "commands"], omitted: { instructions: 1 } });
    expect((await repo.json("export", "--omit", "")).constraints).toMatchObject([{ text: "Never mention PROJECT-X." }]);
  });

  test("--close ends a task until the user asks for more, and --new-task starts another", async ({ sandbox }) => {
    const repo = await sandbox.repo();
    const session = new ClaudeSession(repo).user("Go");
    const closed = await repo.json("export", "--close");
    session.say("Closed.");
    expect((await repo.json("export")).task).toMatchObject({ id: closed.task.id, state: "done" });
    session.user("One more thing");
    expect((await repo.json("export")).task.state).toBe("open");

    const fresh = await repo.json("export", "--new-task", "--objective", "Another thing");
    expect(fresh.task.id).not.toBe(closed.task.id);
    expect(fresh).toMatchObject({
      task: { parent: null },
      objective: { by: "host" },
      instructions: [{ text: "Go" }, { text: "One more thing" }],
    });
    expect((await repo.json("export")).id).toBe(fresh.id);
    expect((await repo.json("export", "--no-session", "--close")).task).toEqual({
      id: fresh.task.id,
      parent: fresh.id,
      state: "done",
    });
  });

  test("flags and a summary are the host's statements, and its claims are checked too", async ({ sandbox }) => {
    const repo = await sandbox.repo();
    sandbox.folder(".").write("summary.md", "# Objective\nShip it\n\n## Completed work\n- All tests pass.\n");
    const bundle = await repo.json(
      "export",
      "--no-session",
      "--summary",
      "../summary.md",
      "--blocker",
      "No key",
      "--blocker",
      "No time",
    );
    expect(bundle).toMatchObject({
      source: null,
      objective: { text: "Ship it", by: "host" },
      blockers: [
        { text: "No key", by: "host" },
        { text: "No time", by: "host" },
      ],
      warnings: [{ code: "unsupported-claim" }],
    });
    const { stdout } = await repo.handoff("export", "--no-session", "--summary", "../summary.md");
    expect(stdout).toContain("The supplied summary says that tests pass");
  });

  test("a run that the session shows and `run` observed is there once", async ({ sandbox }) => {
    const repo = await sandbox.shop();
    const session = new ClaudeSession(repo, minutesAgo(1)).user("Test it").bash("node --test", "# pass 1\n# fail 0");
    const { stdout } = await repo.handoff("run", "--", "node", "--test");
    session.bash("git handoff run -- node --test 2>&1 | tail", stdout);

    const { tests, workspace } = await repo.json("export");
    expect(tests).toMatchObject([
      { evidence: "history", fingerprint: null },
      { evidence: "observed", outcome: "passed", fingerprint: workspace.git.fingerprint },
    ]);
  });

  test("a file that a script changed after the tests makes them stale", async ({ sandbox }) => {
    const repo = await sandbox.shop();
    const session = new ClaudeSession(repo).user("Go").bash("npm test", "# pass 1\n# fail 0").bash("node codegen.js");
    await repo.git("status");
    repo.write("src/money.js", "// generated\n");
    await repo.git("status");
    session.say("All tests pass.");
    expect(await repo.json("export")).toMatchObject({
      tests: [{ edited_after: ["src/money.js"] }],
      warnings: [{ code: "unsupported-claim" }],
    });
  });

  test("a tree that changes during the capture is marked as not consistent", async ({ sandbox }) => {
    const repo = await sandbox.repo();
    // Git runs this filter while it hashes the file, which is the middle of the capture.
    await repo.git("config", "filter.busy.clean", "cat; echo $$ >> other.txt");
    repo.write(".gitattributes", "work.txt filter=busy\n");
    repo.write("work.txt", "half done\n");
    expect(await repo.json("export", "--no-session")).toMatchObject({
      workspace: { consistent: false },
      warnings: [{ code: "inconsistent-capture" }],
    });
  });

  test("a preview and a file store nothing, and the file reads anywhere", async ({ sandbox }) => {
    const repo = await sandbox.repo();
    repo.write("new.txt", "work\n");
    new ClaudeSession(repo).user("Go");
    await repo.json("export", "--dry-run");
    const bundle = await repo.json("export", "--with-changes", "--output", "../out.yaml");

    expect(await repo.git("for-each-ref", "refs/handoff", "refs/notes")).toBe("");
    expect(await sandbox.folder(".").json("show", "out.yaml")).toEqual(bundle);
    expect(sandbox.folder(".").read("out.yaml.patch")).toHaveLength(bundle.workspace.changes.bytes);
    expect((await repo.json("export", "--output", "missing/out.yaml")).error.code).toBe("write-failed");
  });

  test("--output - prints the bundle, and a name that cannot be read back is pointed out", async ({ sandbox }) => {
    const repo = await sandbox.repo();
    new ClaudeSession(repo).user("Go");
    expect(parse((await repo.handoff("export", "--output", "-")).stdout).objective.text).toBe("Go");
    expect(await repo.git("status", "--porcelain")).toBe("");
    expect(await repo.git("for-each-ref", "refs/handoff")).toBe("");
    expect((await repo.handoff("export", "--output", "../out.txt")).stderr).toContain("ends in .yaml");
  });

  test("a bundle file in the worktree does not travel in the patch that replaces it", async ({ sandbox }) => {
    const repo = await sandbox.repo();
    repo.write("new.txt", "work\n");
    new ClaudeSession(repo).user("Go").user("WITHHELD");
    await repo.json("export", "--with-changes", "--output", "out[1].yaml");
    await repo.json("export", "--with-changes", "--output", "out[1].yaml", "--omit", "instructions");
    expect(repo.read("out[1].yaml.patch").match(/^diff .*/gm)).toEqual(["diff --git a/new.txt b/new.txt"]);
  });

  test("--session chooses among the sessions of a database that --file names", async ({ sandbox }) => {
    const repo = await sandbox.repo();
    const truth = sandbox.plant("cursor/ide-limit");
    const file = ["--dry-run", "--file", join(sandbox.home, ".config/Cursor/User/globalStorage/state.vscdb")];
    expect((await repo.json("export", ...file)).error).toMatchObject({
      code: "ambiguous",
      message: expect.stringContaining(truth.session_id),
    });
    expect((await repo.json("export", ...file, "--session", truth.session_id.slice(0, 8))).objective.text).toBe(
      truth.objective,
    );
    expect((await repo.json("export", ...file, "--session", "nothing")).error.code).toBe("no-session");
    const log = new ClaudeSession(repo).user("Go");
    expect((await repo.json("export", "--file", log.path, "--session", "nothing")).error.code).toBe("no-session");
  });

  test("outside a repository the bundle is printed, and git is reported as unavailable", async ({ sandbox }) => {
    const folder = sandbox.folder("plain");
    new ClaudeSession(folder).user("Go").edit("a.txt");
    const { stdout, stderr, status } = await folder.handoff("export");
    expect(status).toBe(0);
    expect(stderr).toContain("Git is unavailable");
    expect(parse(stdout)).toMatchObject({ workspace: { name: "plain", git: null }, files: [{ path: "a.txt" }] });
  });
});

describe.concurrent("bad input", () => {
  test("a torn record is counted, and a file with no known record is no success", async ({ sandbox }) => {
    const repo = await sandbox.repo();
    const session = new ClaudeSession(repo).user("Go");
    fs.appendFileSync(session.path, '{"parentUuid":"x","type":"assis');
    expect((await repo.json("export")).completeness.unreadable_records).toBe(1);

    repo.write("other.jsonl", '{"hello":"world"}\n');
    expect((await repo.json("export", "--file", "other.jsonl")).error.code).toBe("unsupported-format");
    expect((await repo.json("export", "--file", "missing.jsonl")).error).toMatchObject({
      code: "no-session",
      message: expect.stringContaining("missing.jsonl"),
    });
  });

  test.for([
    [["--max-bytes", "100"], "4096"],
    [["--max-bytes", "lots"], "whole number"],
    [["--omit", "prompts"], "instructions"],
    [["--provider", "clod"], "claude"],
    [["agt_1", "--file", "b"], "only one"],
    [["--session", "a", "--thread-id", "b"], "only one"],
    [["--no-session", "--thread-id", "b"], "only one"],
    [["--output", "-", "--with-changes"], "FILE.patch"],
    [["--output", ""], "handoff.yaml"],
    [["--parent", "abcd", "--new-task"], "--new-task"],
    [["--output", "x.yaml", "--push"], "nothing to push"],
    [["some-id"], "--session"],
    [["--dryrun"], "--dry-run"],
  ])("export %j is bad usage", async ([flags, advice], { sandbox }) => {
    const { status, stderr } = await (await sandbox.repo()).handoff("export", ...flags);
    expect(status).toBe(2);
    expect(stderr).toMatch(/^error: .*\nhint: /);
    expect(stderr).toContain(advice);
  });

  test("a flag takes effect before the command as well as after it", async ({ sandbox }) => {
    const repo = await sandbox.repo();
    expect(JSON.parse((await repo.handoff("--json", "sessions")).stdout).sessions).toEqual([]);
    expect((await repo.json("--remote", "nowhere", "fetch")).error.message).toContain("nowhere");
    const flagsFirst = await repo.json("--objective", "Ship it", "--no-session", "export", "--next", "list");
    expect([flagsFirst.objective.text, flagsFirst.next_actions[0].text]).toEqual(["Ship it", "list"]);
    expect((await repo.handoff("--limit", "5", "lsit")).stderr).toContain("Unknown command 'lsit'. Did you mean list?");
    expect((await repo.handoff("--json", "help", "export")).stdout).toContain("--with-changes");
  });
});

test("a check that only exits with 0 vouches for no other check's tests", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  await repo.commit("Checks", { "package.json": JSON.stringify({ scripts: { test: "true" } }) });
  new ClaudeSession(repo, minutesAgo(5))
    .user("Go")
    .bash("npm test", "# pass 1\n# fail 1", 1)
    .edit("a.js")
    .say("All tests pass.")
    .settle();
  const warnings = async () => (await repo.json("export", "--dry-run")).warnings.map(({ code }) => code);

  await repo.handoff("run", "--", "git", "status");
  expect(await warnings()).toEqual(["unsupported-claim"]);
  await repo.handoff("run", "--", "npm", "test");
  expect(await warnings()).toEqual([]);
});

test("export says when the user's words did not fit", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  const session = new ClaudeSession(repo);
  for (let turn = 0; turn < 40; turn++) session.user(`Request ${turn}: ${"word ".repeat(40)}`);
  expect((await repo.handoff("export", "--max-bytes", "4096")).stdout).toContain("Some instructions did not fit");
  expect((await repo.handoff("export", "--omit", "instructions")).stdout).not.toContain("did not fit");
});

describe.concurrent("a session that cannot be read", () => {
  const ID = "01a2ac81-dbe5-72a3-a2d4-bf1f1306869e";

  test.for(["claude", "codex"])("is not reported as missing, in %s's store", async (provider, { sandbox }) => {
    const repo = await sandbox.repo();
    const folder =
      provider === "claude"
        ? `.claude/projects/${repo.dir.replace(/[^A-Za-z0-9]/g, "-")}/`
        : ".codex/sessions/2026/12/25/rollout-2026-12-25T09-22-01-";
    sandbox.folder("home").write(`${folder}${ID}.jsonl`, '{"hello":"world"}\n');

    for (const args of [
      ["export"],
      ["export", "--session", ID.slice(0, 8)],
      ["resume", "--session", ID],
      ["resume", "--provider", provider],
    ]) {
      expect((await repo.json(...args)).error).toMatchObject({
        code: "unsupported-format",
        message: expect.stringContaining(ID),
      });
    }
    expect((await repo.json("export", "--session", "ffff")).error.code).toBe("no-session");
  });

  test("a damaged database is an unreadable store", async ({ sandbox }) => {
    sandbox.folder("home").write(".local/share/opencode/opencode.db", "SQLite format 3\0".padEnd(9000, "x"));
    expect((await (await sandbox.repo()).json("export")).error.code).toBe("unreadable-store");
  });
});
