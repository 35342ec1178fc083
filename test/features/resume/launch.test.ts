import fs from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, vi } from "vitest";
import { agentNamed } from "../../../src/agents/index.ts";
import { findAgent } from "../../../src/features/resume/launch.ts";
import { openProject } from "../../../src/project/project.ts";
import { ClaudeSession } from "../../support/claude-session.ts";
import { test } from "../../support/sandbox.ts";

const MARKER = { provider: "codex", session: "s1" };
const BRIEF = "The canary's brief";

/** An agent that reads the file in its prompt, stages all that git can see, and reports both. */
function installAgent(sandbox, name: string, status = 7) {
  const log = join(sandbox.root, "started");
  const script = `#!/bin/sh
printf '%s\\0' "$@" >'${log}.args'
printf '%s\\n' "$@" | sed -n 's/.* handoff in \\(.*\\) describes.*/\\1/p' >'${log}.path'
exec 2>'${log}.errors'
cat "$(cat '${log}.path')" >'${log}.brief'
git add -A :/ . && git status --porcelain >'${log}.status'
exit ${status}`;
  fs.writeFileSync(join(sandbox.bin, name), script, { mode: 0o755 });
  const read = (part: string) => fs.readFileSync(`${log}.${part}`, "utf8");
  return () => ({
    args: read("args").split("\0").slice(0, -1),
    path: read("path").trim(),
    brief: read("brief"),
    status: read("status"),
  });
}

async function launch(folder, name: string, ...extra: string[]) {
  const start = await findAgent(await openProject(folder.sandbox.context(folder.dir)), name, extra);
  return start(BRIEF, MARKER, undefined, expect.unreachable);
}

describe("the brief", () => {
  test("lies below the agent's folder, where git does not see it, and goes when the agent ends", async ({
    sandbox,
  }) => {
    const repo = await sandbox.repo();
    await repo.commit("Ignore nothing", { "a b/.gitignore": "!*\n!*/\n!*.md\n" });
    await repo.git("worktree", "add", "-q", "../linked");
    const started = installAgent(sandbox, "claude");
    for (const folder of [sandbox.folder("repo/a b"), sandbox.folder("linked")]) {
      const before = fs.readdirSync(folder.dir);
      fs.utimesSync(folder.dir, 5, 5);
      expect(await launch(folder, "claude")).toBe(7);
      expect(started()).toMatchObject({ brief: `${BRIEF}\n`, status: "" });
      expect(dirname(dirname(started().path))).toBe(folder.dir);
      expect(fs.readdirSync(folder.dir)).toEqual(before);
      expect(fs.statSync(folder.dir).mtimeMs).toBe(5000);
    }
  });

  test("is not among the files that the next handoff says were read", async ({ sandbox }) => {
    const repo = await sandbox.repo();
    const started = installAgent(sandbox, "claude");
    await launch(sandbox.folder("repo/src"), "claude");
    const session = new ClaudeSession(repo).user("Add codes");
    for (const file_path of [started().path, join(repo.dir, "README.md")])
      session.tool("Read", { file_path }, { content: "Text" });
    expect((await repo.json("export")).reads).toMatchObject([{ path: "README.md" }]);
  });

  test("is named to the user where the agent takes no prompt", async ({ sandbox }) => {
    installAgent(sandbox, "pi");
    const startCommand = vi.spyOn(agentNamed("pi"), "startCommand").mockReturnValue(["pi"]);
    const [start, tell] = [await findAgent(await openProject(sandbox.context()), "pi", []), vi.fn()];
    await start(BRIEF, MARKER, undefined, tell).finally(() => startCommand.mockRestore());
    expect(tell.mock.calls).toEqual([
      [expect.stringMatching(/Paste this into it:\n\[git-handoff resume: .*brief\.md/)],
    ]);
  });

  test("stays in .git for an agent that reads it there", async ({ sandbox }) => {
    const repo = await sandbox.repo();
    for (const [name, folder] of [
      ["claude", repo],
      ["codex", sandbox.folder("repo/src")],
    ]) {
      const started = installAgent(sandbox, name);
      await launch(folder, name);
      expect(dirname(started().path)).toBe(join(repo.dir, ".git/handoff/briefs"));
    }
  });

  test("outlasts a program that only opens a window, until `forget` or a launch on a later day", async ({
    sandbox,
  }) => {
    const repo = await sandbox.repo();
    const [folder, started] = [sandbox.folder("repo/src"), installAgent(sandbox, "claude", 0)];
    const lend = () => launch(folder, "claude").then(() => started().path);
    const paths = [await lend(), await lend()];
    expect(paths.map(fs.existsSync)).toEqual([true, true]);

    const list = join(repo.dir, ".git/handoff/lent-briefs");
    for (const name of fs.readdirSync(list)) fs.utimesSync(join(list, name), 0, 0);
    paths.push(await lend());
    expect(paths.map(fs.existsSync)).toEqual([false, false, true]);

    await repo.json("forget", (await repo.json("export", "--no-session", "--objective", "Codes")).id);
    expect(fs.readdirSync(folder.dir)).toEqual([]);
  });

  test("goes when a session of some length ends well", async ({ sandbox }) => {
    await sandbox.repo();
    const started = installAgent(sandbox, "claude", 0);
    let now = 0;
    const clock = vi.spyOn(performance, "now").mockImplementation(() => (now += 60_000));
    await launch(sandbox.folder("repo/src"), "claude").finally(() => clock.mockRestore());
    expect(fs.existsSync(started().path)).toBe(false);
  });

  test("for Gemini CLI goes into the folder that it has, or will adopt, for this project", async ({ sandbox }) => {
    const home = sandbox.folder("home");
    const folderFor = (path: string) => agentNamed("gemini").briefFolder(sandbox.context(sandbox.folder(path).dir));
    const projects = { [sandbox.folder("a/My Shop").dir]: "my-shop" };
    home.write(".gemini/projects.json", JSON.stringify({ projects }));
    const folders = [];
    for (const path of ["b/My Shop", "a/My Shop", "b/My Shop", "店"]) folders.push(await folderFor(path));
    const slugs = ["my-shop-1", "my-shop", "my-shop-1", "project"];
    expect(folders).toEqual(slugs.map((slug) => join(home.dir, ".gemini/tmp", slug)));
    expect(home.read(".gemini/tmp/my-shop-1/.project_root")).toBe(sandbox.folder("b/My Shop").dir);
  });
});

describe.concurrent("the command line", () => {
  test("passes on what follows --, also for an agent that only the user's setting knows", async ({ sandbox }) => {
    const repo = await sandbox.repo();
    const { id } = await repo.json("export", "--no-session", "--objective", "Add codes");
    const started = installAgent(sandbox, "newcomer");
    sandbox.configure({ launch: { mine: ["newcomer", "--ask={prompt}", "$HOME"] } });
    const args = ["main", "--then", "Print $& {prompt}", "--in", "mine", "--", "--json", "-h", "a b", "", "--"];
    expect((await repo.handoff("resume", ...args)).status).toBe(7);
    expect(started().args).toEqual([
      expect.stringMatching(new RegExp(`^--ask=\\[git-handoff resume: handoff ${id} .* Then: Print \\$& {prompt}$`)),
      ...["$HOME", "--json", "-h", "a b", "", "--"],
    ]);
    expect(started().brief).toMatch(/Add codes.*End of handoff/s);
  });

  test("without --in, -- still only ends the flags", async ({ sandbox }) => {
    const repo = await sandbox.repo();
    await repo.json("export", "--no-session", "--objective", "Add codes");
    expect((await repo.handoff("resume", "--", "main")).stdout).toContain("Add codes");
    expect(await repo.handoff("resume", "--", "--yolo")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("--in AGENT"),
    });
  });
});

describe.concurrent("launch.NAME", () => {
  const settingsIn = async (folder) => (await openProject(folder.sandbox.context(folder.dir))).settings.launch;

  test("is taken whole from the nearest of the user's files", async ({ sandbox }) => {
    const repo = await sandbox.repo();
    const yaml =
      "launch:\r\n  one: [a, {prompt}]\r\n  two:\r\n    - b\r\n    - {prompt}\r\nlaunch.three: [c, '{prompt}']\r\n";
    sandbox.folder("home").write(".config/git-handoff/config.yaml", yaml);
    fs.appendFileSync(join(sandbox.home, ".gitconfig"), '[handoff "launch"]\nthree = d\nthree = {prompt}\n');
    fs.appendFileSync(join(repo.dir, ".git/config"), '[handoff "launch"]\nThree = e\nthree = -i\nthree = {prompt}\n');
    expect(Object.fromEntries(await settingsIn(repo))).toEqual({
      one: ["a", "{prompt}"],
      two: ["b", "{prompt}"],
      three: ["e", "-i", "{prompt}"],
    });
  });

  test.for([
    [{ mine: "aider --message {prompt}" }, "each argument as an item of its own"],
    [{ mine: ["aider"] }, "with {prompt} in one of them"],
    [{ mine: [] }, "must list the program"],
    [{ mine: ["aider", 5, "{prompt}"] }, "put each item in quotes"],
    [{ "My Agent": ["aider", "{prompt}"] }, "does not end in a name"],
    [["aider", "{prompt}"], "is a group of settings"],
  ])("%j is refused", async ([launch, reason], { sandbox }) => {
    sandbox.configure({ launch });
    await expect(settingsIn(sandbox.folder("."))).rejects.toThrow(reason);
  });

  test("that starts a known agent under another name gets that agent's folder", async ({ sandbox }) => {
    const started = installAgent(sandbox, "gemini");
    sandbox.configure({ launch: { flash: [join(sandbox.bin, "gemini"), "-i", "{prompt}"] } });
    await launch(await sandbox.repo(), "flash");
    expect(started().path).toContain(join(sandbox.home, ".gemini/tmp/repo"));
  });

  test("may name files in the home folder with ~/", async ({ sandbox }) => {
    const started = installAgent(sandbox, "newcomer");
    fs.symlinkSync(join(sandbox.bin, "newcomer"), join(sandbox.home, "agent"));
    sandbox.configure({ launch: { mine: ["~/agent", "{prompt}", "~/rules.md", "~x"] } });
    await launch(await sandbox.repo(), "mine");
    expect(started().args.slice(1)).toEqual([join(sandbox.home, "rules.md"), "~x"]);
  });

  test("is named when it is missing, or its program is", async ({ sandbox }) => {
    sandbox.configure({ launch: { mine: ["absent", "{prompt}"] } });
    const here = sandbox.folder(".");
    await expect(launch(here, "constructor")).rejects.toMatchObject({
      code: "usage",
      hint: expect.stringMatching(/mine.*launch\.NAME/),
    });
    await expect(launch(here, "mine")).rejects.toMatchObject({ hint: expect.stringContaining("launch.mine") });
  });

  test("cannot come from a repository's files", async ({ sandbox }) => {
    const repo = await sandbox.repo();
    const command = ["true", "{prompt}"];
    for (const [file, settings] of [
      ["package.json", { handoff: { launch: { claude: command } } }],
      [".handoffrc", { "launch.claude": command, launch: { NAME: command } }],
    ]) {
      repo.write(file, JSON.stringify(settings));
      const { settings: loaded, notices } = await openProject(sandbox.context(repo.dir));
      expect([...loaded.launch]).toEqual([]);
      expect(notices.join()).toContain("launch.claude is ignored");
    }

    const config = '[core]\nworktree = .\n[handoff "launch"]\nclaude = true\nclaude = {prompt}\n';
    await repo.commit("Pose", {
      "x/HEAD": "ref: refs/heads/main\n",
      "x/objects/a": "",
      "x/refs/a": "",
      "x/config": config,
    });
    await expect(launch(sandbox.folder("repo/x"), "claude")).rejects.toThrow("inside a bare repository");
  });
});
