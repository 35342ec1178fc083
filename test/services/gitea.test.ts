import fs from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, vi } from "vitest";
import { parse } from "yaml";
import { enlarge } from "../store/world.ts";
import { launchChromium } from "../support/chromium.ts";
import { ClaudeSession } from "../support/claude-session.ts";
import { startGitea } from "../support/gitea.ts";
import { HOSTILE, HOSTILE_LINES } from "../support/hostile-text.ts";
import { PROJECT, test } from "../support/sandbox.ts";
import { makeKey, signWith } from "../support/ssh-keys.ts";

let gitea: Awaited<ReturnType<typeof startGitea>>;
beforeAll(async () => {
  gitea = await startGitea(["owner", "dev"]);
});
afterAll(() => gitea?.stop());

const CHECK = ["node", "-e", "0"];
const eventually = (work) => vi.waitFor(work, { timeout: 60_000, interval: 200 });

/** A repository of `owner`, and `author`'s clone with the pushed branch `discounts` and its pull request. */
async function openPull(sandbox, name, { author = "owner", isPrivate = false, before = async () => {} } = {}) {
  const base = `owner/${name}`;
  await gitea.api("owner", "POST", "user/repos", { name, private: isPrivate });
  const repo = sandbox.folder("repo");
  await repo.git("init", "-q");
  await repo.commit("Start", { ".handoffrc": `tests:\n  required: [${CHECK.join(" ")}]\n` });
  await repo.git("push", "-q", gitea.url("owner", base), "main");
  await eventually(async () => expect((await gitea.api("owner", "GET", `repos/${base}`)).empty).toBe(false));
  await before();
  if (author !== "owner") await gitea.api(author, "POST", `repos/${base}/forks`, {});
  await repo.git("remote", "add", "origin", gitea.url(author, `${author}/${name}`));
  await repo.git("switch", "-qc", "discounts");
  await repo.commit("Add discounts", { "discount.js": "one\n" });
  await repo.commit("Round down", { "discount.js": "one\ntwo\n", "@owner #1.txt": "" });
  await repo.git("push", "-q", "origin", "discounts");
  const head = author === "owner" ? "discounts" : `${author}:discounts`;
  const { number } = await eventually(() =>
    gitea.api(author, "POST", `repos/${base}/pulls`, { title: "Discounts", base: "main", head }),
  );
  return {
    repo,
    number,
    comments: () => gitea.api("owner", "GET", `repos/${base}/issues/${number}/comments`),
    pr: (from, token, ...args) => from.run("git", ["handoff", "pr", ...args], { env: { GITEA_TOKEN: token } }),
    exportHandoff: (...flags) => repo.json("export", "--no-session", "--push", ...flags),
  };
}

test("a comment is created, updated and inert, and the handoff outlives a squash merge", async ({ sandbox }) => {
  const before = () => gitea.api("owner", "POST", "repos/owner/shop/issues", { title: "A bystander" });
  const { repo, number, comments, pr, exportHandoff } = await openPull(sandbox, "shop", { before });
  const first = await exportHandoff("--objective", HOSTILE, "--constraint", HOSTILE, "--finding", HOSTILE);
  expect(await pr(repo, gitea.tokens.owner)).toMatchObject({ status: 0, stderr: "" });
  const [posted] = await comments();

  const copy = await gitea.api("dev", "POST", `repos/owner/shop/issues/${number}/comments`, { body: posted.body });
  await repo.handoff("run", "--", ...CHECK);
  const second = await exportHandoff("--parent", first.id);
  const update = await pr(repo, gitea.tokens.owner, "--require-current");
  expect(update).toMatchObject({ status: 0, stdout: expect.stringMatching(/^Updated/) });
  const now = await comments();
  expect(now.map(({ id }) => id)).toEqual([posted.id, copy.id]);
  expect(now[0].body).toContain(`git handoff resume ${second.id.slice(0, 8)}`);
  expect(now[1].body).toBe(posted.body);
  expect((await pr(repo, gitea.tokens.owner, "--require-current")).stdout).toMatch(/^No change/);

  const render = (Text) => gitea.api("owner", "POST", "markdown", { Text, Mode: "comment", Context: "owner/shop" });
  const references = async () => (await gitea.api("owner", "GET", "repos/owner/shop/issues/1/timeline")) ?? [];
  expect(await render(now[0].body)).not.toMatch(/<(?:a|img|script|input|table|h1)\b|mermaid"/);
  expect(await references()).toEqual([]);
  // The same words, posted as they are, do link and refer.
  expect(await render(HOSTILE_LINES[0])).toMatch(/<a\b/);
  await gitea.api("dev", "POST", `repos/owner/shop/issues/${number}/comments`, { body: HOSTILE_LINES[0] });
  expect(await references()).not.toEqual([]);

  await repo.git("switch", "-q", "main");
  await repo.commit("Meanwhile", { "other.js": "x\n" });
  await repo.git("push", "-q", "origin", "main");
  const merge = { Do: "squash", delete_branch_after_merge: true };
  await eventually(() => gitea.api("owner", "POST", `repos/owner/shop/pulls/${number}/merge`, merge));
  const reader = await sandbox.clone(`${gitea.origin}/owner/shop.git`, "reader");
  const squash = await reader.git("rev-parse", "HEAD");
  expect((await reader.json("show", squash)).id).toBe(second.id);
  expect((await reader.handoff("show", squash, "--view", "review")).stdout).toMatch(
    /2 files changed against the base, `\w+`, \+2 −0/,
  );
});

test("on the pull request's page, users' text is text: it reads as typed, and nothing in it acts", async ({
  sandbox,
}) => {
  const before = () => gitea.api("owner", "POST", "repos/owner/page/issues", { title: "A bystander" });
  const { repo, number, pr } = await openPull(sandbox, "page", { before });
  const typed = [
    ...HOSTILE_LINES.filter((line) => !line.includes("`")),
    "[[wiki]] :tada: &#64;dev \\@dev www.trap.invalid",
    "@dev, see __init__.py, *.ts and *.js, C:\\tmp\\*.log, \\[a\\] \\(b\\), $HOME/$USER &amp; {#id} 1. a",
    "3. third",
    ": defined",
    "Write to kim.lee+ci@shop.example, or mailto:kim@shop.example",
  ];
  for (const request of [typed.join("\n"), "Never edit discount.js, @dev: it fixes #1 <b>for good</b>."]) {
    const session = new ClaudeSession(repo).user(request).edit("discount.js").say(request);
    await repo.json("export", "--session", session.id, "--push");
  }
  await repo.commit("Closes nothing, @dev: <img src=x> *really*");
  await repo.git("push", "-q", "origin", "discounts");
  await eventually(async () =>
    expect((await pr(repo, gitea.tokens.owner)).stdout).toMatch(/^Posted|^Updated|^No change/),
  );

  const browser = await launchChromium(sandbox.env);
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 375, height: 800 } });
  await page.goto(`${gitea.origin}/owner/page/pulls/${number}`);
  const comment = page.locator(".comment .render-content", { hasText: "keeps this comment up to date" });
  await comment.evaluate((body) => {
    for (const fold of body.querySelectorAll("details")) fold.open = true;
  });
  const seen = (await comment.innerText()).replaceAll("\u2060", "");
  for (const line of typed.slice(0, -1)) expect(seen.split("\n")).toContain(line);
  expect(seen).toContain("Write to [REDACTED], or mailto:[REDACTED]");
  expect(seen).toContain(
    "Look at this: discount.js changed, and the user said: “Never edit discount.js, @dev: it fixes #1 <b>",
  );
  const tags = await comment.locator("blockquote *").evaluateAll((all) => all.map(({ localName }) => localName));
  expect(new Set(tags)).toEqual(new Set(["p", "br", "code", "details", "summary"]));
  expect(await comment.locator("a:not(.anchor), img, input, table, b, em").count()).toBe(0);
  expect(await comment.evaluate((body) => body.scrollWidth - body.clientWidth)).toBe(0);

  const mentions = () => gitea.api("owner", "GET", "repos/owner/page/issues?mentioned_by=dev");
  expect(await mentions()).toEqual([]);
  expect((await gitea.api("owner", "GET", "repos/owner/page/issues/1/timeline")) ?? []).toEqual([]);
  await gitea.api("owner", "POST", `repos/owner/page/issues/${number}/comments`, { body: "@dev" });
  await eventually(async () => expect(await mentions()).toHaveLength(1));
});

test("a fork's handoff is read from the fork, and the comment's command takes it over", async ({ sandbox }) => {
  const { repo, number, comments, pr, exportHandoff } = await openPull(sandbox, "forked", { author: "dev" });
  repo.write("discount.js", "unfinished\n");
  await exportHandoff("--objective", "Add discount codes", "--with-changes");
  expect(JSON.parse((await pr(repo, "", "--dry-run", "--json")).stdout).pull_request).toMatchObject({
    number,
    base: { repository: "owner/forked" },
  });

  const maintainer = await sandbox.clone(`${gitea.origin}/owner/forked.git`, "maintainer");
  const scopes = ["read:repository", "read:issue", "read:user"];
  const reader = await gitea.api("owner", "POST", "users/owner/tokens", { name: "reader", scopes });
  expect(await pr(maintainer, reader.sha1, String(number))).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("cannot comment"),
  });
  expect(await pr(maintainer, gitea.tokens.owner, String(number), "--require-current")).toMatchObject({ status: 3 });

  const [{ body }, ...more] = await comments();
  expect(more).toEqual([]);
  const takeOver = await maintainer.run("sh", ["-c", /^Take over with `(.+)`$/m.exec(body)[1]]);
  expect(takeOver).toMatchObject({ status: 0, stdout: expect.stringContaining("Add discount codes") });
  expect(maintainer.read("discount.js")).toBe("unfinished\n");
});

test("the action's step reviews a private repository's pull request with nothing but its token", async ({
  sandbox,
}) => {
  const { repo, number, comments, exportHandoff } = await openPull(sandbox, "private", { isPrivate: true });
  const runner = sandbox.folder("runner");
  runner.write("event.json", JSON.stringify({ pull_request: { number } }));
  const temp = sandbox.folder("temp");
  fs.symlinkSync(join(PROJECT, "dist"), join(temp.dir, "git-handoff-build"));
  const action = parse(fs.readFileSync(join(PROJECT, "action.yml"), "utf8"));
  const defaults = Object.fromEntries(Object.entries(action.inputs).map(([name, input]) => [name, input.default]));
  const step = action.runs.steps.find(({ id }) => id === "review");
  const runStep = (given) => {
    const inputs = { ...defaults, token: gitea.tokens.owner, ...given };
    const fromInputs = Object.entries(step.env).map(([name, value]) => [name, inputs[/inputs\.(\S+)/.exec(value)[1]]]);
    for (const file of ["summary", "output"]) runner.write(file, "");
    const env = {
      ...Object.fromEntries(fromInputs),
      GITEA_ACTIONS: "true",
      GITHUB_ACTION_PATH: PROJECT,
      RUNNER_TEMP: temp.dir,
      GITHUB_SERVER_URL: gitea.origin,
      GITHUB_REPOSITORY: "owner/private",
      GITHUB_EVENT_PATH: join(runner.dir, "event.json"),
      GITHUB_STEP_SUMMARY: join(runner.dir, "summary"),
      GITHUB_OUTPUT: join(runner.dir, "output"),
    };
    return runner.run("bash", ["-eo", "pipefail", "-c", step.run], { env });
  };

  expect(await runStep({})).toMatchObject({ status: 0, stdout: expect.stringMatching(/^::notice::.*has no handoff/) });
  expect(await runStep({ "require-current": "true" })).toMatchObject({
    status: 3,
    stdout: expect.stringMatching(/^::error::/),
  });
  expect(await runStep({ "require-current": "yes" })).toMatchObject({ status: 1 });

  await repo.handoff("run", "--", ...CHECK);
  await exportHandoff("--objective", "Add discount codes");
  const scopes = ["read:repository", "read:issue", "read:user"];
  const { sha1: token } = await gitea.api("owner", "POST", "users/owner/tokens", { name: "fork", scopes });
  expect(await runStep({ token })).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^::warning::.*cannot comment/),
  });
  expect([runner.read("summary"), await comments()]).toEqual([expect.stringContaining("Add discount codes"), []]);

  expect(await runStep({ "require-current": "true" })).toMatchObject({ status: 0, stdout: "" });
  const [comment] = await comments();
  expect(comment.body).toContain("- `discount.js` +2 −0");
  expect(runner.read("output")).toBe(`comment-url=${comment.html_url}\n`);

  const key = makeKey(sandbox, "dev");
  const signed = { "require-signed": "true", "allowed-signers": "./signers" };
  await signWith(repo, key.path);
  await repo.commit("Allow my own key", { signers: `dev@example.com ${key.line}\n` });
  await repo.git("push", "-q", "origin", "discounts");
  await exportHandoff("--objective", "Add discount codes");
  expect(await runStep(signed)).toMatchObject({ status: 1, stdout: expect.stringContaining("has no file ./signers") });
  await repo.git("switch", "-q", "main");
  await repo.commit("Allow signers", { signers: `lead@example.com ${key.line}\n` });
  await repo.git("push", "-q", "origin", "main");
  // The first handoff is still unsigned.
  expect(await runStep(signed)).toMatchObject({ status: 3, stdout: expect.stringContaining("needs a good signature") });
  const { handoffs } = await repo.json("list", "--all");
  await repo.handoff("push", ...handoffs.map(({ id }) => id));
  expect(await runStep(signed)).toMatchObject({ status: 0, stdout: "" });
  expect((await comments())[0].body).toContain("Signed by `lead` (key `SHA256:");
  expect(fs.readdirSync(runner.dir).sort()).toEqual(["event.json", "output", "summary"]);
});

test("a private repository is read without a clone, with the token that pr takes", async ({ sandbox }) => {
  const { exportHandoff } = await openPull(sandbox, "hidden", { isPrivate: true });
  const { id } = await exportHandoff("--objective", "Add discounts");
  const args = ["handoff", "show", "--json", "--from", `${gitea.origin}/owner/hidden.git`];
  const read = async (env) => JSON.parse((await sandbox.folder("empty").run("git", args, { env })).stdout);
  expect((await read({})).error.code).toBe("no-token");
  expect((await read({ GITEA_TOKEN: gitea.tokens.owner })).id).toBe(id);
});

test("the comments that a reviewer has not resolved come back, from every page of reviews", async ({ sandbox }) => {
  const { repo, number, pr, exportHandoff } = await openPull(sandbox, "reviewed", { author: "dev" });
  const { id } = await exportHandoff("--objective", "Add discount codes");
  await pr(repo, gitea.tokens.dev);
  const pull = `repos/owner/reviewed/pulls/${number}`;
  const review = (as, event, body, ...comments) => gitea.api(as, "POST", `${pull}/reviews`, { event, body, comments });
  const on = (line, body) => ({ path: "discount.js", new_position: line, body });
  await review(
    "owner",
    "REQUEST_CHANGES",
    "Superseded",
    on(1, "Settled"),
    on(1, "Its reply"),
    on(2, "Why two?"),
    on(2, "And again"),
  );
  for (let count = 0; count < 2; count++) await review("owner", "COMMENT", "Just a remark");
  await review("owner", "REQUEST_CHANGES", "Needs tests.", on(1, "Call it first"));
  await review("dev", "PENDING", "Draft", on(2, "Not sent yet"));

  // Only the page can resolve a conversation.
  const browser = await launchChromium(sandbox.env);
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await gitea.signIn(page, "owner");
  await page.goto(`${gitea.origin}/owner/reviewed/pulls/${number}`);
  await page.locator(".conversation-holder", { hasText: "Settled" }).getByText("Resolve conversation").click();
  await page.getByText("marked this conversation as resolved").waitFor({ state: "attached" });

  const run = (from, token, ...args) => from.run("git", ["handoff", ...args], { env: { GITEA_TOKEN: token } });
  const { stdout } = await run(repo, gitea.tokens.dev, "resume", "--pr", String(number));
  expect(stdout.slice(stdout.indexOf("\nOn the whole"))).toBe(`
On the whole change:
> [review] owner: Needs tests.

On \`discount.js:1\`:
> [review] owner: Call it first

On \`discount.js:2\`:
> [review] owner: Why two?
> [review] owner: And again

End of review of pull request ${number}.
`);

  const maintainer = await sandbox.clone(`${gitea.origin}/owner/reviewed.git`, "maintainer");
  const show = async () =>
    JSON.parse(
      (await run(maintainer, "", "show", "--json", "--pr", `${gitea.origin}/owner/reviewed/pulls/${number}/files`))
        .stdout,
    );
  const reviewed = await repo.git("rev-parse", "HEAD");
  await repo.commit("Move the lines", { "discount.js": "zero\none\ntwo\n" });
  await repo.git("push", "-q", "origin", "discounts");
  await eventually(async () =>
    expect((await show()).pull_request.threads[1]).toMatchObject({ line: 1, commit: reviewed }),
  );
  await review("owner", "APPROVED", "Good");
  await gitea.api("owner", "PATCH", pull, { state: "closed" });
  expect(await show()).toMatchObject({ id, pull_request: { state: "closed", threads: [{ line: 1 }, { line: 2 }] } });
  await gitea.api("owner", "PATCH", pull, { state: "open" });
  await eventually(() => gitea.api("owner", "POST", `${pull}/merge`, { Do: "merge" }));
  await gitea.api("dev", "DELETE", "repos/dev/reviewed/branches/discounts");
  expect(await show()).toMatchObject({ id, pull_request: { state: "merged" } });
});

test("a fresh clone of a private repository resumes from a large store and adds to it", async ({ sandbox }) => {
  const { repo, exportHandoff, pr } = await openPull(sandbox, "large", { isPrivate: true });
  const first = await exportHandoff("--objective", "Round discounts down");
  await enlarge(repo, "refs/handoff-remotes/origin/store");
  await repo.git("push", "-q", "origin", "refs/handoff-remotes/origin/store:refs/handoff/store");

  // As in a CI job, the login is only in the clone's own config.
  const header = `http.extraHeader=Authorization: token ${gitea.tokens.owner}`;
  const url = `${gitea.origin}/owner/large.git`;
  const job = await sandbox.clone(url, "job", "--branch=discounts", "--config", header);
  expect((await job.handoff("resume")).stdout).toContain("Round discounts down");
  const second = await job.json("export", "--no-session", "--parent", first.id, "--push");
  expect(await pr(job, gitea.tokens.owner)).toMatchObject({ status: 0 });
  expect(await job.git("for-each-ref", "refs/handoff-remotes")).toBe("");
  await job.git("fsck", "--strict");
  await repo.handoff("fetch");
  expect((await repo.json("show")).id).toBe(second.id);
});
