import { expect } from "vitest";
import { ClaudeSession } from "../support/claude-session.ts";
import { test, windowsPath } from "./wine.ts";

const extended = (path: string) => `\\\\?\\${windowsPath(path)}`;

test.for([
  ["Git Bash's spelling of the folder", windowsPath],
  ["an extended path in the payload", extended],
] as const)("a test run is observed, with %s", async ([, spell], { windows }) => {
  const repo = await windows.repo();
  repo.write("web/a.js", "1");
  const payload = {
    session_id: "s1",
    cwd: spell(repo.dir),
    tool_name: "Bash",
    tool_use_id: "t1",
    tool_input: { command: `cd "/c${windowsPath(repo.dir).slice(2).replaceAll("\\", "/")}/web" && npm test` },
    tool_response: { stdout: "# tests 2\n# pass 2\n# fail 0\n" },
  };
  for (const event of ["PreToolUse", "PostToolUse"]) {
    await repo.handoffWith({ input: JSON.stringify(payload) }, "hook", "agent", "claude", event);
  }
  const bundle = await repo.json("export", "--no-session", "--objective", "Check");
  expect(bundle.tests).toMatchObject([
    { cwd: "web", outcome: "passed", fingerprint: bundle.workspace.git.fingerprint },
  ]);
});

test("a session with extended paths is found, and shown plainly", async ({ windows }) => {
  const repo = await windows.repo();
  const web = windows.folder("repo/web");
  const session = new ClaudeSession({ sandbox: windows, dir: windowsPath(web.dir) })
    .user("Fix it")
    .edit("a.js")
    .say("Done.");
  const recorded = windows.folder(".").read(session.path.slice(windows.home.length));
  windows.folder(".").write(session.path.slice(windows.home.length), recorded.replaceAll('"C:', '"\\\\\\\\?\\\\C:'));

  expect((await repo.handoff("sessions")).stdout).toContain("(in web) Fix it");
  expect((await repo.json("sessions")).sessions).toMatchObject([{ cwd: windowsPath(web.dir) }]);
  const bundle = await repo.json("export");
  expect(bundle.files).toMatchObject([{ path: "web/a.js" }]);
  expect(JSON.stringify(bundle)).not.toMatch(/\?\\\\|Åberg/);
});
