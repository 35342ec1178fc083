import fs from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, vi } from "vitest";
import { closeTask } from "../../src/features/close/close.ts";
import { exportHandoff } from "../../src/features/export/export.ts";
import { chooseHandoff } from "../../src/features/find/find.ts";
import { listHandoffs } from "../../src/features/find/list.ts";
import { mergeFinder } from "../../src/features/find/merged/merged.ts";
import { forgetHandoffs } from "../../src/features/forget/forget.ts";
import { offerHandoff } from "../../src/features/hooks/agent/offer.ts";
import { saveSession } from "../../src/features/hooks/agent/save.ts";
import { continuationFor } from "../../src/features/hooks/git/earlier-handoffs.ts";
import { requirePublishable } from "../../src/features/hooks/git/pushed.ts";
import { installHooks } from "../../src/features/hooks/init.ts";
import { resumeHandoff } from "../../src/features/resume/resume.ts";
import { searchHistory } from "../../src/features/search/search.ts";
import { showHandoff } from "../../src/features/show/show.ts";
import { fetchHandoffs } from "../../src/features/sync/fetch.ts";
import { parseQuestion } from "../../src/features/why/target.ts";
import { explainLines } from "../../src/features/why/why.ts";
import { fetchObjects } from "../../src/git/partial.ts";
import { readRemotes } from "../../src/git/remotes.ts";
import { readCarriedPatch } from "../../src/store/carried-patch.ts";
import { findEntries } from "../../src/store/find.ts";
import { fetchRefspecs, indexRange } from "../../src/store/layout.ts";
import { newestUnder } from "../../src/store/newest.ts";
import { areaOf } from "../../src/store/partial/copies.ts";
import { fetchStore } from "../../src/store/remote.ts";
import { listRows } from "../../src/store/rows.ts";
import { openStore } from "../../src/store/store.ts";
import { linkCommits } from "../../src/store/write.ts";
import { ClaudeSession } from "../support/claude-session.ts";
import { COMMAND, test } from "../support/sandbox.ts";
import { carrying, enlarge, hook, ids, listed, projectOf, push, save, storeOf, tamper } from "./world.ts";

const COPY = ".git/handoff/partial/origin";
const MISSING = /only some of the handoffs of origin.*`git handoff fetch` brings them all/;

const choose = async (folder, selector, options = {}) =>
  chooseHandoff(await projectOf(folder), { selector, ...options });
const trackingRefs = (folder) =>
  folder.git("for-each-ref", "--format=%(refname)", "refs/handoff-remotes", "refs/notes/handoff-*");
const hasCopy = (folder) => fs.existsSync(join(folder.dir, COPY));
const goOffline = (folder) => folder.git("config", "remote.origin.uploadpack", "false");

/** From now on the server runs `script`. Gives a count of the connections. */
async function serveWith(folder, script) {
  const log = join(folder.dir, ".git/connections");
  fs.writeFileSync(log, "");
  await folder.git("config", "remote.origin.uploadpack", `printf . >>'${log}'; ${script}`);
  return () => fs.statSync(log).size;
}

/** Every object in a clone, and in its partial copy. */
async function allHeld(folder) {
  const env = hasCopy(folder) ? { GIT_ALTERNATE_OBJECT_DIRECTORIES: join(folder.dir, COPY, "objects") } : {};
  return (await folder.run("git", ["cat-file", "--batch-all-objects", "--batch"], { env })).stdout;
}

/** Ann has published two handoffs to a large store, and Bob has just cloned. */
async function largeTeam(sandbox, ...cloneFlags) {
  const ann = await sandbox.repo("ann");
  const head = await ann.commit("Go on");
  const origin = await sandbox.remote(ann);
  await origin.git("config", "uploadpack.allowFilter", "true");
  const wanted = await save(ann, { title: "Wanted", branch: "topic", ...carrying(head, "carried work") });
  const other = await save(ann, { branch: "other", instructions: [{ text: "Unread words", by: "user" }] });
  await push(ann, { ids: [wanted.id, other.id] });
  await enlarge(origin);
  const clone = (name, ...flags) => sandbox.clone(pathToFileURL(origin.dir).href, name, ...flags);
  return { ann, origin, bob: await clone("bob", ...cloneFlags), clone, head, wanted, other };
}

test("the bundles that show which tasks were merged are fetched together", async ({ sandbox }) => {
  const { ann, clone } = await largeTeam(sandbox);
  const tasks = [];
  for (const day of [1, 2, 3]) {
    await ann.git("switch", "-qc", `work-${day}`, "main");
    await ann.commit("Begin", { [`${day}.txt`]: "begun" });
    ann.write(`${day}.txt`, "finished");
    const project = await projectOf(ann, { now: () => new Date(Date.now() - day * 86_400_000) });
    tasks.push((await exportHandoff(project, { noSession: true, statements: { objective: "Work" } })).handoff.bundle);
    await ann.git("commit", "-qam", "Finish");
    await ann.git("switch", "-q", "main");
    await ann.commit("Move on", { "other.txt": `${day}` });
    await ann.git("merge", "-q", "--squash", `work-${day}`);
    await ann.commit("Squash");
  }
  await ann.git("push", "-q", "--all", "origin");
  await push(ann, { ids: ids(tasks) });
  const connectionsFor = async (name, wanted) => {
    const reader = await clone(name);
    await choose(reader, "topic");
    const store = await openStore(
      (await projectOf(reader)).repository,
      { ref: "refs/handoff/store" },
      { mayFetch: true },
    );
    const tips = await Promise.all(wanted.map(({ id }) => newestUnder(store, { idPrefix: id })));
    const connections = await serveWith(reader, "git upload-pack");
    expect((await (await mergeFinder(store))(tips)).size).toBe(wanted.length);
    return connections();
  };
  const one = await connectionsFor("carl", tasks.slice(0, 1));
  expect(one).toBeGreaterThan(0);
  expect(await connectionsFor("dora", tasks)).toBe(one);
});

test("why fetches for the commits of a file together", async ({ sandbox }) => {
  const { ann, clone } = await largeTeam(sandbox);
  const session = new ClaudeSession(ann);
  const requests = ["One", "Two", "Three", "Four", "Five", "Six"];
  for (const [index, request] of requests.entries()) {
    ann.write("rules.txt", `${requests.slice(0, index + 1).join("\n")}\n`);
    session.user(request).edit("rules.txt").say("Done.");
    await ann.commit(request, { "rules.txt": ann.read("rules.txt") });
    const { handoff } = await exportHandoff(await projectOf(ann), { session: session.id });
    await push(ann, { ids: [handoff.bundle.id] });
  }
  await ann.git("push", "-q", "origin", "main");
  const reader = await clone("carl");
  await choose(reader, "topic");
  const connections = await serveWith(reader, "git upload-pack");
  const { ranges } = await explainLines(await projectOf(reader), parseQuestion(reader.dir, "rules.txt"));
  expect(ranges.map(({ handoffs }) => handoffs.at(-1).request)).toEqual(requests);
  // The folders of the indexes, their entries and the bundles come one after another.
  expect(connections()).toBeLessThanOrEqual(requests.length + 1);
});

test("a clone reads and adds to a large store without fetching it, and stays as it was", async ({ sandbox }) => {
  const { ann, origin, bob, head, wanted, other } = await largeTeam(sandbox, "--depth=1");
  for (const refspec of fetchRefspecs("origin", "refs/handoff/store"))
    await bob.git("config", "--add", "remote.origin.fetch", refspec);
  const state = () => [bob.read(".git/config"), bob.read(".git/shallow")];
  const before = state();

  const choice = await choose(bob, "topic");
  expect(choice.entry).toMatchObject({ id: wanted.id, remotes: ["origin"] });
  expect(choice.notices[0]).toMatch(/^origin has many handoffs/);
  expect(String(await readCarriedPatch(choice))).toContain("+carried work");
  expect(await allHeld(bob)).not.toContain("Unread words");

  const own = await save(bob, { title: "By Bob" });
  const rewritten = await bob.commit("Amended");
  expect(await linkCommits(await storeOf(bob), [{ from: head, to: rewritten }])).toBe(3);
  expect(ids((await push(bob)).pushed)).toEqual([own.id]);
  expect(await listed(ann)).toEqual([own.id, other.id, wanted.id]);
  const note = await origin.git("notes", "--ref=handoff", "show", head);
  expect(note.split("\n").map((line) => line.slice(0, 16))).toEqual([wanted.id, other.id, own.id]);
  await origin.git("fsck", "--strict");

  expect(state()).toEqual(before);
  expect(await trackingRefs(bob)).toBe("");
  expect(fs.readdirSync(join(bob.dir, ".git/objects/pack")).join()).not.toContain("promisor");
  await bob.git("fsck", "--strict");
  await bob.git("gc", "-q", "--prune=now");

  // However the whole store arrives, it takes the copy's place.
  const later = await save(ann, { branch: "topic" });
  await push(ann, { ids: [later.id] });
  await bob.git("fetch", "-q");
  expect((await choose(bob, "topic", { fetch: false })).entry.id).toBe(later.id);
});

test("offline, what was read stays, what was forgotten goes, and what is missing is said", async ({ sandbox }) => {
  const { ann, origin, bob, wanted } = await largeTeam(sandbox);
  const secret = await save(ann, { branch: "leak", instructions: [{ text: "A secret", by: "user" }] });
  await push(ann, { ids: [secret.id] });
  await choose(bob, "leak");
  const online = await choose(bob, "topic");
  expect(await allHeld(bob)).toContain("A secret");
  await expect(choose(bob, "other", { fetch: false })).rejects.toThrow(MISSING);

  await forgetHandoffs(await projectOf(ann), { ids: [secret.id], push: true });
  // As a fetch leaves it that is killed once the tombstones have arrived.
  const tombstones = await origin.git("rev-parse", "refs/handoff/store:forgotten");
  await fetchObjects(areaOf((await projectOf(bob)).repository, { name: "origin" }), [tombstones], "blob:none");
  await choose(bob, "no-such-branch", { fetch: "always" }).catch(() => {});
  expect(await allHeld(bob)).not.toContain("A secret");
  await goOffline(bob);
  expect(await choose(bob, "topic")).toMatchObject({
    entry: { id: wanted.id },
    notices: online.notices,
  });
  await expect(choose(bob, "other")).rejects.toMatchObject({
    code: "remote-unreachable",
    message: expect.stringMatching(MISSING),
  });
  const project = await projectOf(bob);
  expect((await listHandoffs(project)).notices).toContainEqual(expect.stringMatching(MISSING));
  const { handoff, outcome } = await exportHandoff(project, { noSession: true, objective: "Offline work" });
  expect(outcome).toBe("stored");
  expect((await choose(bob, undefined)).entry.id).toBe(handoff.bundle.id);

  for (const grep of ["Wanted", "in no handoff that is here"])
    await expect(forgetHandoffs(project, { grep })).rejects.toThrow(MISSING);
  expect(await forgetHandoffs(project, { ids: [wanted.id] })).toMatchObject({
    still_on: ["origin"],
    notices: expect.arrayContaining([expect.stringMatching(/^Cannot fetch handoffs from origin/)]),
  });
  expect(hasCopy(bob)).toBe(true);
});

test("offline, a handoff whose session is not known here is not forgotten by halves", async ({ sandbox }) => {
  const { ann, bob } = await largeTeam(sandbox);
  const secret = await save(ann, { branch: "leak", session: "leaky" });
  await push(ann, { ids: [secret.id] });
  const store = await storeOf(bob);
  await fetchStore(store, (await readRemotes(store.repository)).all[0]);
  const online = await openStore(store.repository, store, { mayFetch: true });
  expect(await listRows(online, indexRange({ idPrefix: secret.id }))).toHaveLength(1);
  await goOffline(bob);
  await expect(forgetHandoffs(await projectOf(bob), { ids: [secret.id] })).rejects.toThrow(MISSING);
  expect(await bob.git("for-each-ref", "refs/handoff/")).toBe("");
});

test("offline, forget takes out of the copy what a refused push left there", async ({ sandbox }) => {
  const { origin, bob, wanted } = await largeTeam(sandbox);
  await choose(bob, "topic");
  const secret = await save(bob, { instructions: [{ text: "A secret", by: "user" }] });
  await hook(origin, "pre-receive", "exit 1");
  await expect(push(bob)).rejects.toMatchObject({ code: "remote-refused" });
  await goOffline(bob);
  await forgetHandoffs(await projectOf(bob), { ids: [secret.id] });
  await bob.git("gc", "-q", "--prune=now");
  expect(await allHeld(bob)).not.toContain("A secret");
  expect((await choose(bob, "topic")).entry.id).toBe(wanted.id);
});

test("offline, nothing is said of a branch or a review whose handoffs may not be here", async ({ sandbox }) => {
  const { origin, bob, wanted } = await largeTeam(sandbox);
  await save(bob, { branch: "mine" });
  await save(bob, { branch: "mine-too" });
  await bob.git("switch", "-qc", "topic");
  const project = await projectOf(bob);
  const review = () => showHandoff(project, { selector: wanted.id, view: "review" });
  await choose(bob, wanted.id);
  const online = await review();
  await goOffline(bob);
  expect(await review()).toMatchObject({ text: online.text, notices: online.notices });

  // The index has a folder for each first byte, so these are in folders that no read has brought.
  const { folder } = indexRange({ branch: "unseen" });
  for (let count = 0; count < 5; count++) await bob.commit(`Step ${count}`, { "step.txt": `${count}` });
  const commits = (await bob.git("rev-list", "-5", "HEAD")).split("\n");
  const folders = [folder, ...commits.map((commit) => indexRange({ commit }).folder)];
  await tamper(origin, Object.fromEntries(folders.map((path, at) => [`${path}/padding`, `${at}`])));
  await bob.git("config", "--unset", "remote.origin.uploadpack");
  await fetchStore(await storeOf(bob), { name: "origin", url: pathToFileURL(origin.dir).href });
  await goOffline(bob);

  const { text, notices } = await review();
  expect(text).toContain("Some handoffs could not be fetched, so a check may be failing.");
  expect(notices).toContainEqual(expect.stringMatching(MISSING));
  await bob.git("switch", "-qc", "unseen");
  const { message } = await choose(bob, undefined).catch((error) => error);
  expect(message.match(new RegExp(MISSING, "g"))).toHaveLength(1);
  expect(message).not.toContain("has no handoff");
  expect((await bob.handoff()).stdout).toContain("This branch may have a handoff that could not be fetched.");
  new ClaudeSession(bob).user("Round the prices").say("Begun.");
  expect(await resumeHandoff(project, {})).toMatchObject({
    brief: expect.stringContaining("Round the prices"),
    notices: expect.arrayContaining([expect.stringMatching(MISSING)]),
  });
});

test.for(["in part", "never"])(
  "handoffs follow their commit through rewrites in a clone that had fetched %s",
  async (fetched, { sandbox }) => {
    const { ann, bob } = await largeTeam(sandbox);
    await ann.git("switch", "-qc", "cart");
    await ann.commit("Add a cart", { "cart.js": "begun\n" });
    const cart = await save(ann, { branch: "cart" });
    await push(ann, { ids: [cart.id] });
    await ann.git("push", "-q", "origin", "cart");
    await bob.git("fetch", "-q");
    await bob.git("switch", "-q", "cart");
    if (fetched === "in part") await choose(bob, "topic");
    const connections = await serveWith(bob, "git-upload-pack");
    for (const text of ["half done\n", "done\n"]) {
      const from = await bob.git("rev-parse", "HEAD");
      bob.write("cart.js", text);
      await bob.git("commit", "-qa", "--amend", "--no-edit");
      const input = `${from} ${await bob.git("rev-parse", "HEAD")}\n`;
      await bob.run(process.execPath, [COMMAND, "hook", "post-rewrite", "amend"], { input });
    }
    expect(connections()).toBe(0);

    const inRange = async () => ids((await listHandoffs(await projectOf(bob), { range: "main..cart" })).handoffs);
    expect(await inRange()).toEqual([cart.id]);
    const before = connections();
    expect(await inRange()).toEqual([cart.id]);
    expect(connections()).toBe(before);

    await bob.git("push", "-qf", "origin", "cart");
    expect((await push(bob)).notices).toEqual([expect.stringMatching(/^Attached 1 handoff on origin/)]);
    expect((await push(bob)).notices).toEqual([]);
    await ann.git("fetch", "-q");
    const theirs = await listed(ann, { range: "main..origin/cart" });
    expect(theirs).toEqual([cart.id]);
  },
);

test("what was withheld from a published session stays withheld in its next clone", async ({ sandbox }) => {
  const { ann, clone } = await largeTeam(sandbox);
  const session = new ClaudeSession(ann).user("Deploy it").bash("deploy --customer zebra", "ok").say("Done.");
  await ann.handoff("export", "--omit", "commands", "--push");
  fs.rmSync(ann.dir, { recursive: true });
  const again = await clone("ann");
  await choose(again, "topic");
  session.user("Once more").say("Done.");
  const exported = async (options) => (await exportHandoff(await projectOf(again), options)).handoff.text;
  expect(await exported({})).not.toContain("zebra");
  const { id } = (await exportHandoff(await projectOf(again), { omit: [] })).handoff.bundle;
  await expect(push(again)).rejects.toThrow(/was made without `--omit commands`/);
  await push(again, { ids: [id] });
  session.user("And again").say("Done.");
  expect(await exported({})).toContain("zebra");
  expect((await push(again)).pushed).toHaveLength(1);
});

test("export --all in a new clone leaves alone what was published or forgotten, or stops if it cannot tell", async ({
  sandbox,
}) => {
  const { ann, clone } = await largeTeam(sandbox);
  const [kept, leaked] = ["Round the prices", "A secret"].map((text) => new ClaudeSession(ann).user(text).say("Done."));
  for (const { id } of [kept, leaked]) await ann.handoff("export", "--session", id, "--new-task", "--push");
  await forgetHandoffs(await projectOf(ann), { session: leaked.id, push: true });
  const cloneAgain = () => {
    fs.rmSync(ann.dir, { recursive: true });
    return clone("ann");
  };

  expect(await (await cloneAgain()).json("export", "--all")).toMatchObject({
    handoffs: [],
    skipped: { exported: 1, forgotten: 1 },
  });
  const again = await cloneAgain();
  expect((await again.json("export", "--all", "--no-fetch", "--dry-run")).handoffs).toHaveLength(2);
  await fetchStore(await storeOf(again), (await readRemotes((await projectOf(again)).repository)).all[0]);
  await goOffline(again);
  expect((await again.json("export", "--all")).error.message).toMatch(MISSING);
  expect(await again.git("for-each-ref", "refs/handoff/")).toBe("");
});

// Entries come by the folder, so which of them a copy has is a matter of chance. Here it has them all.
test("offline, a handoff that is listed but was never read stops only the command that asks for it", async ({
  sandbox,
}) => {
  const { ann, bob, other } = await largeTeam(sandbox);
  await ann.git("switch", "-qc", "cart");
  await ann.commit("Add a cart", { "cart.js": "begun\n" });
  const session = new ClaudeSession(ann);
  session.user("Round the prices");
  for (const [text, ...flags] of [["half done\n", "--with-changes"], ["nearly done\n"]]) {
    ann.write("cart.js", text);
    session.edit("cart.js");
    session.say(text);
    expect(await ann.handoff("export", "--push", ...flags)).toMatchObject({ status: 0 });
  }
  await ann.git("push", "-q", "origin", "cart");
  await bob.git("fetch", "-q");
  await bob.git("switch", "-q", "cart");
  const { entry, store } = await choose(bob, "cart");
  for (const { id, task, head } of await findEntries(store, { all: true }))
    await Promise.all([{ idPrefix: id }, { task }, { commit: head }].map((key) => findEntries(store, key)));
  await goOffline(bob);

  for (const command of [
    ["show", other.id],
    ["show", entry.parent],
    ["resume", "--apply"],
  ])
    expect((await bob.json(...command)).error.message).toMatch(MISSING);
  expect(await bob.handoff("resume")).toMatchObject({ status: 0, stderr: expect.stringMatching(MISSING) });
  expect((await bob.json("status")).state).toBe("stale");
  const commands = [
    ["list", "--all"],
    ["show", "--view", "review"],
    ["why", "README.md"],
    ["why", "cart.js"],
    ["search", "prices"],
    ["export", "--no-session", "--objective", "Go on", "--parent", entry.id],
    ["close"],
    ["forget", other.id, "--yes"],
  ];
  for (const command of commands) {
    const { status, stderr } = await bob.handoff(...command);
    expect(status, `${command}: ${stderr}`).toBe(0);
  }
  expect((await bob.json("show", other.id, "--no-fetch")).error.code).toBe("no-handoff");
});

test("search, forget and fetch bring the whole store, and the first two say so", async ({ sandbox }) => {
  const { origin, bob, clone, wanted, other } = await largeTeam(sandbox);
  const found = await searchHistory(await projectOf(bob), { query: "unread words" });
  expect(ids(found.results)).toEqual([other.id]);
  expect(found.notices).toEqual([expect.stringMatching(/^Fetching all the handoffs of origin/)]);
  expect(hasCopy(bob)).toBe(false);

  const cat = await clone("cat", "--filter=blob:none");
  const config = cat.read(".git/config");
  await choose(cat, "topic");
  expect([await trackingRefs(cat), cat.read(".git/config")]).toEqual(["", config]);
  expect(await fetchHandoffs(await projectOf(cat))).toMatchObject({ received: 2, removed: 0 });
  expect(await trackingRefs(cat)).toBe("refs/handoff-remotes/origin/store\nrefs/notes/handoff-origin");

  const dan = await clone("dan");
  const forgotten = await forgetHandoffs(await projectOf(dan), { grep: "Unread words", push: true });
  expect(forgotten).toMatchObject({ forgotten: [other.id], still_on: [], notices: found.notices });
  expect(await listed(bob)).toEqual([wanted.id]);
  await origin.git("fsck", "--strict");
});

test("a store is fetched whole if its server refuses filters, or if it is encrypted or small", async ({ sandbox }) => {
  const { origin, clone, wanted } = await largeTeam(sandbox);
  const tip = await origin.git("rev-parse", "refs/handoff/store");
  const reasons = {
    ignoring: () => origin.git("config", "uploadpack.allowFilter", "false"),
    banning: () => origin.git("config", "uploadpackfilter.tree.allow", "false"),
    encrypted: () => tamper(origin, { "encrypted/padding": "" }),
    small: () => origin.git("update-ref", "refs/handoff/store", `${tip}^`),
  };
  const config = origin.read("config");
  for (const [name, arrange] of Object.entries(reasons)) {
    origin.write("config", config);
    await arrange();
    const reader = await clone(name);
    expect((await choose(reader, "topic")).entry.id, name).toBe(wanted.id);
    expect([hasCopy(reader), await trackingRefs(reader)], name).toEqual([false, expect.stringContaining("store")]);
  }
});

test("init leaves a large store out of plain `git fetch`, also if an earlier init could not tell", async ({
  sandbox,
}) => {
  const { origin, bob, clone } = await largeTeam(sandbox);
  const init = async (folder) => {
    await installHooks(await projectOf(folder), {
      installation: { node: process.execPath, program: COMMAND },
      agents: [],
    });
    return folder.git("config", "--get-all", "remote.origin.fetch");
  };
  await goOffline(bob);
  expect(await init(bob)).toContain("refs/handoff/store");
  await bob.git("config", "--unset", "remote.origin.uploadpack");
  expect(await init(bob)).toBe("+refs/heads/*:refs/remotes/origin/*");
  await bob.git("fetch", "-q");
  expect(await trackingRefs(bob)).toBe("");

  await origin.git("update-ref", "refs/handoff/store", "refs/handoff/store^");
  const ofSmall = await clone("small");
  expect(await init(ofSmall)).toContain("refs/handoff/store");
  expect(hasCopy(ofSmall)).toBe(false);
});

test("hooks and --no-fetch make no connection, and what was resumed is continued without one", async ({ sandbox }) => {
  const { ann, bob, head, wanted, other } = await largeTeam(sandbox);
  const file = join(sandbox.home, "ann.yaml");
  // Its task is in a folder of the index that no other read brings.
  const folder = ["aa", "bb", "cc"].find((start) => ![wanted, other].some(({ task }) => task.startsWith(start)));
  const filed = await save(ann, { branch: "filed", after: { task: folder.padEnd(16, "0") } });
  await push(ann, { ids: [filed.id] });
  fs.writeFileSync(file, `${await ann.git("show", `refs/handoff/store:${filed.path}`)}\n`);
  const project = await projectOf(bob);
  const { brief } = await resumeHandoff(project, { selector: "other" });
  await newestUnder(await openStore(project.repository, project.settings, { mayFetch: true }), { branch: "topic" });
  const connections = await serveWith(bob, "git-upload-pack");

  const session = new ClaudeSession(bob);
  session.user("Go on with it");
  session.bash("git handoff resume other", brief);
  bob.write("cart.js", "half done\n");
  session.edit("cart.js");
  session.say("Done.");
  await saveSession(sandbox.context(bob.dir), { provider: "claude", id: session.id }, "compaction");
  const saved = await choose(bob, undefined, { fetch: false });
  expect(saved.handoff.bundle.task.parent).toBe(other.id);
  expect(saved.handoff.text).toContain("Unread words");
  expect((await choose(bob, other.id, { fetch: false })).entry.id).toBe(other.id);

  const newcomer = { session: { provider: "codex", id: "new" }, cwd: bob.dir };
  expect(await offerHandoff(sandbox.context(bob.dir), newcomer)).toContain("Unread words");
  await requirePublishable(project, [{ branch: "main", commit: head }]);
  // Ann's handoff on that branch is listed but unread, and a commit must not hide it.
  expect(await continuationFor(await storeOf(bob), { branch: "topic", paths: [] }, null)).toBeNull();
  expect(await listed(bob, { branch: "topic", fetch: false })).toEqual([wanted.id]);

  const resumed = await resumeHandoff(project, { selector: file, fetch: false });
  expect(resumed.notices).toContainEqual(expect.stringMatching(MISSING));
  await expect(closeTask(project, { selector: file, fetch: false })).rejects.toThrow(MISSING);
  await exportHandoff(project, { noSession: true, objective: "Over MCP", newTask: true, fetch: false });
  expect(connections()).toBe(0);
  await resumeHandoff(project, { selector: file });
  expect(connections()).toBeGreaterThan(0);
});

test("a remote that does not answer is waited for once, and a renamed one leaves no copy", async ({ sandbox }) => {
  const { bob } = await largeTeam(sandbox);
  await choose(bob, "topic");
  const project = await projectOf(bob);
  const refusals = await serveWith(bob, "false");
  const { notices } = await searchHistory(project, { query: "wanted" });
  expect(notices).toEqual([expect.stringMatching(/^Cannot fetch/), expect.stringMatching(MISSING)]);
  expect(refusals()).toBe(1);

  const connections = await serveWith(bob, "exec sleep 60; :");
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"], shouldAdvanceTime: true });
  const hurry = setInterval(() => connections() > 0 && vi.advanceTimersByTime(200), 20);
  const error = await choose(bob, "other").catch((thrown) => thrown);
  clearInterval(hurry);
  vi.useRealTimers();
  expect(error.message.match(/did not answer in time/g)).toHaveLength(1);
  expect(connections()).toBe(1);

  // No fetch would update the copy under its old name.
  await goOffline(bob);
  await bob.git("remote", "rename", "origin", "upstream");
  await listed(bob);
  expect(hasCopy(bob)).toBe(false);
});
