import fs from "node:fs";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { ClaudeSession } from "../support/claude-session.ts";
import { PROJECT, test } from "../support/sandbox.ts";
import { makeKey, signWith } from "../support/ssh-keys.ts";

/** A shell in a real terminal of 80 by 24, on a tmux server of its own. */
async function openTerminal(folder, onTestFinished, shell = "sh") {
  const socket = join(folder.sandbox.root, "tmux");
  const tmux = async (...args) =>
    (await folder.run("tmux", ["-u", "-S", socket, ...args], { env: { LANG: "C.UTF-8" } })).stdout;
  await tmux("new-session", "-d", "-x", "80", "-y", "24", shell);
  const pid = Number(await tmux("display-message", "-p", "#{pid}"));
  onTestFinished(() => process.kill(pid));
  const screen = (...flags) => tmux("capture-pane", "-p", "-J", ...flags);
  return {
    screen,
    press: (...keys) => tmux("send-keys", ...keys),
    enter: (line) => tmux("send-keys", "-l", `${line}\n`),
    shows: (pattern) =>
      vi.waitFor(async () => expect(await screen()).toMatch(pattern), { timeout: 30_000, interval: 150 }),
  };
}

test("the picker offers the sessions, and the first push asks", async ({ sandbox, onTestFinished }) => {
  const repo = await sandbox.shop();
  const remote = await sandbox.remote(repo);
  new ClaudeSession(repo, () => new Date(Date.now() - 300_000)).user("The older work").say("Done.");
  new ClaudeSession(repo).user("The newer work");
  const terminal = await openTerminal(repo, onTestFinished);

  await terminal.enter("git handoff export");
  await terminal.shows(
    /Claude Code · just now · unfinished · The newer work\n.*Claude Code · 5 min ago · completed · The older work/,
  );
  await terminal.press("Down", "Enter");
  await terminal.shows(/Stored handoff \w+: The older work/);

  await terminal.enter("clear; git handoff push");
  await terminal.shows(/Publish to origin\?/);
  await terminal.press("Enter");
  await terminal.shows(/Nothing was published/);
  expect(await remote.git("for-each-ref", "refs/handoff")).toBe("");
  await terminal.enter("clear; git handoff push");
  await terminal.shows(/^(?!.*Nothing was).*Publish to origin\?/s);
  await terminal.press("y");
  await terminal.shows(/Published 1 handoff/);
});

test("a terminal that reports no size gets its questions on whole lines", async ({ sandbox, onTestFinished }) => {
  const repo = await sandbox.repo();
  await sandbox.remote(repo);
  new ClaudeSession(repo).user("One piece of work");
  new ClaudeSession(repo).user("Another piece of work");
  const terminal = await openTerminal(repo, onTestFinished);

  await terminal.enter("stty rows 0 cols 0; git handoff export --push");
  await terminal.shows(/Which session do you want to hand off\?\n.*Another piece of work\n.*One piece of work/);
  await terminal.press("Enter");
  await terminal.shows(/Publish to origin\?/);
});

test("a terminal gets git's pager and colour, unless they are turned off", async ({ sandbox, onTestFinished }) => {
  const repo = await sandbox.repo();
  await repo.json("export", "--no-session", "--objective", `Add codes ${"and more ".repeat(20)}`);
  await repo.git("config", "core.pager", "sed 's/^/paged:/'");
  const terminal = await openTerminal(repo, onTestFinished);
  const run = async (line, marker) => {
    await terminal.enter(`clear; ${line}; echo ${marker}$?`);
    await terminal.shows(new RegExp(`${marker}0`));
    return terminal.screen("-e");
  };

  expect(await run("git handoff show", "a")).toContain("paged:\x1b[1m# Handoff");
  expect(await run("NO_COLOR=1 git --no-pager handoff show", "b")).toMatch(/^# Handoff/m);
  expect(await run("git -c color.ui=never -c core.pager=no-such-pager handoff show", "c")).toMatch(/^# Handoff/m);
  await run("git --no-pager handoff list", "d");
  expect(Math.max(...(await terminal.screen()).split("\n").map((line) => line.trimEnd().length))).toBeLessThanOrEqual(
    80,
  );
});

test.for([
  ["bash --norc", 'source /usr/share/bash-completion/completions/git; eval "$(git handoff completion bash)"'],
  ["zsh -f", 'autoload compinit; compinit -u; eval "$(git handoff completion zsh)"'],
  ["fish", "git handoff completion fish | source"],
])("%s completes commands, flags, values and branches", async ([shell, setUp], { sandbox, onTestFinished }) => {
  const repo = await sandbox.repo();
  await repo.git("branch", "discounts");
  // Otherwise fish starts by indexing every man page.
  fs.mkdirSync(join(sandbox.home, ".local/share/fish/generated_completions"), { recursive: true });
  const terminal = await openTerminal(repo, onTestFinished, shell);
  await terminal.enter(`${setUp}; clear; echo re''ady`);
  await terminal.shows(/^ready/m);

  await terminal.press("git handoff resu", "Tab", "--ap", "Tab", "--in anti", "Tab", "disc", "Tab");
  await terminal.shows(/git handoff resume --apply --in antigravity discounts/);
});

test("git handoff --help opens the man page, which has no fault", async ({ sandbox }) => {
  const env = { MANPATH: join(PROJECT, "man"), MANOPT: "--warnings", LANG: "C.UTF-8" };
  const { stdout, stderr } = await sandbox.folder(".").run("git", ["handoff", "--help"], { env });
  expect(stderr).toBe("");
  expect(stdout).toMatch(/GIT-HANDOFF\(1\).*git handoff export \[FLAGS\].*--with-changes.*EXIT STATUS/s);
});

test("a signing key's passphrase is asked for by push, and never by a hook", async ({ sandbox, onTestFinished }) => {
  const repo = await sandbox.repo();
  await sandbox.remote(repo);
  await signWith(repo, makeKey(sandbox, "dev", { passphrase: "open sesame" }).path);
  expect(await repo.handoff("init", "--publish")).toMatchObject({ status: 0 });
  await repo.commit("More");
  await repo.handoff("export", "--no-session", "--objective", "Add discounts");
  const terminal = await openTerminal(repo, onTestFinished);

  await terminal.enter("git push -q; echo ended $?");
  await terminal.shows(/has a passphrase, and nobody is here.*ended 0/s);
  await terminal.enter("clear; git handoff push --yes");
  await terminal.shows(/Enter passphrase/);
  await terminal.enter("open sesame");
  await terminal.shows(/Add discounts \(signed\)/);
});
