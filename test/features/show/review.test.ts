import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { ClaudeSession } from "../../support/claude-session.ts";
import { test } from "../../support/sandbox.ts";

const review = async (folder, ...selector) => (await folder.handoff("show", ...selector, "--view", "review")).stdout;
const exportHandoff = (folder, ...flags) =>
  folder.json("export", "--no-session", "--objective", "Add discounts", ...flags);

test("a session that stopped at its limit: requests, diff and evidence first, and the claim folded", async ({
  sandbox,
}) => {
  const shop = await sandbox.shop();
  sandbox.plant("codex/limit", shop);
  await shop.applyWork("codex/limit");
  await shop.json("export");
  const objects = await shop.git("count-objects");

  const text = await review(shop);

  const order = [
    "The last pass is stale",
    "never edit test/cart.test.js",
    "- `src/cart.js` +4 −2 (uncommitted)",
    "**Stale pass:** `npm test`",
    "Handoffs of this task",
    "<summary>The agent's narrative",
    "All tests pass.",
  ];
  const places = order.map((part) => text.indexOf(part));
  expect(places).toEqual(places.filter((place) => place >= 0).sort((a, b) => a - b));
  expect(await shop.git("count-objects")).toBe(objects);
});

test("a check is judged against the branch's tip, or against the revision that is named", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  await repo.git("switch", "-qc", "topic");
  await repo.git("mv", "README.md", "READ ME.md");
  const tested = await repo.commit("Work", { "a.js": "one\n", "logo.png": "\0" });
  await repo.handoff("run", "--", "node", "-e", "0");
  const { id } = await exportHandoff(repo);
  const tree = (await repo.git("rev-parse", "HEAD^{tree}")).slice(0, 7);
  expect(await review(repo)).toContain(`Ran on tree \`${tree}\`, which is the head under review.`);

  await repo.git("switch", "-q", "main");
  await repo.commit("Elsewhere", { "other.js": "x\n" });
  await repo.git("rebase", "-q", "main", "topic");
  const rebased = await review(repo, id);
  expect(rebased).toContain(`Ran on tree \`${tree}\`, not on the head under review.`);
  expect(rebased).toMatch(
    /3 files changed against the base, `\w+`, \+1 −0\.\n\n- `README.md` → `READ ME.md` \+0 −0\n- `a.js` \+1 −0\n- `logo.png`\n/,
  );
  expect(await review(repo, tested)).toContain("1 check passed on the head under review.");
});

test("elsewhere, uncommitted lines count only if they were carried, and a file needs no repository", async ({
  sandbox,
}) => {
  const repo = await sandbox.repo();
  const remote = await sandbox.remote(repo);
  repo.write("a.js", "one\ntwo\n");
  const bare = await exportHandoff(repo, "--push");
  const carried = await exportHandoff(repo, "--parent", bare.id, "--with-changes", "--push");
  await exportHandoff(repo, "--output", "../handoff.yaml");
  const clone = await sandbox.clone(remote, "clone");

  expect(await review(clone, bare.id)).toMatch(/are not counted\.\n\n- `a.js` \(uncommitted\)/);
  const text = await review(clone, carried.id);
  expect(text).toContain("- `a.js` +2 −0 (uncommitted)");
  expect(text).toMatch(new RegExp(`- \`${bare.id.slice(0, 8)}\` .*\n- \`${carried.id.slice(0, 8)}\` .*\\(this one\\)`));
  expect(await review(sandbox.folder("."), "handoff.yaml")).toMatch(
    /There is no diffstat.*\n\n- `a.js` \(uncommitted\)/,
  );
});

test("an earlier session's edits stay the task's without its handoff, and each person's request has a name", async ({
  sandbox,
}) => {
  const ann = await sandbox.repo("ann");
  const origin = await sandbox.remote(ann);
  await ann.git("switch", "-qc", "topic");
  const first = new ClaudeSession(ann).user("Add a cart").edit("cart.js").say("Done.");
  await ann.commit("Cart", { "cart.js": "cart" });
  const parent = await ann.json("export", "--session", first.id);
  await ann.json("export", "--no-session", "--parent", parent.id, "--next", "Add a till", "--push");
  await ann.git("push", "-q", "origin", "topic");

  const bob = await sandbox.clone(origin, "bob");
  await bob.git("config", "user.name", "Bob");
  await bob.git("switch", "-q", "topic");
  const second = new ClaudeSession(bob).user("Add a till").edit("till.js").say("Done.");
  await bob.commit("Till", { "till.js": "till" });
  await bob.json("export", "--session", second.id, "--parent", "topic");
  const text = await review(bob);
  expect(text).toContain("From `Bob`:\n> Add a till");
  expect(text).toMatch(/From this task:\n- Changed `cart.js`; commit `\w+` \(Cart\)/);
  expect(text).not.toMatch(/no session accounts for|after 2 sessions/);
});

test("work that began on main or on a lower branch is found after a rebase, and an earlier use of the name is not", async ({
  sandbox,
}) => {
  const repo = await sandbox.repo();
  const handOff = (session) => repo.json("export", "--session", session.id);
  const asked = (request, path) => {
    repo.write(path, request);
    return new ClaudeSession(repo).user(request).edit(path);
  };
  await repo.git("switch", "-qc", "topic");
  const old = asked("Squashed long ago", "a.js");
  await repo.commit("Old", { "a.js": "old" });
  await handOff(old);
  await repo.git("switch", "-q", "main");
  await repo.commit("Old, squashed", { "a.js": "old" });
  await repo.git("branch", "-qD", "topic");

  await handOff(asked("Begun on main", "a.js"));
  // Git's clock counts whole seconds.
  await sleep(1000);
  await repo.git("switch", "-qc", "lower");
  await repo.git("commit", "-qam", "First");
  const lower = asked("On the lower branch", "a.js");
  await handOff(lower.bash("git commit -am Second", await repo.git("commit", "-am", "Second")));
  await repo.git("switch", "-qc", "topic");
  const top = asked("On top", "a.js");
  await repo.git("commit", "-qam", "Third");
  await handOff(top);
  const tasks = async () => (await review(repo, "topic")).match(/^### Task.*/gm);
  const expected = [
    "### Task 1 of 3: Begun on main",
    "### Task 2 of 3: On the lower branch",
    "### Task 3 of 3: On top",
  ];
  expect(await tasks()).toEqual(expected);

  await repo.git("switch", "-q", "main");
  await repo.commit("Elsewhere", { "other.js": "x\n" });
  await repo.git("rebase", "-q", "main", "topic");
  expect(await tasks()).toEqual(expected);
});
