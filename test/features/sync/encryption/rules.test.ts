import fs from "node:fs";
import { join } from "node:path";
import { describe, expect, vi } from "vitest";
import { fetchHandoffs } from "../../../../src/features/sync/fetch.ts";
import { encryptArchive } from "../../../../src/store/encryption/age.ts";
import { findEntries } from "../../../../src/store/find.ts";
import { linkCommits } from "../../../../src/store/write.ts";
import { allObjects, ids, listed, pathsIn, projectOf, push, save, storeOf, team } from "../../../store/world.ts";
import { test } from "../../../support/sandbox.ts";
import {
  asPerson,
  blobAt,
  choose,
  encryptedFiles,
  encryptFor,
  encryptingTeam,
  failure,
  forget,
  identityOf,
  keyOf,
  plant,
  watch,
} from "./world.ts";

const YES = { yes: true };
const unset = (person) => fs.rmSync(join(person.dir, ".handoffrc"));
const open = (person) => person.write(".handoffrc", "publish: {mode: open}");

describe("the remote learns only ids, times and commits", () => {
  test("beside plain handoffs, through links and through forget", async ({ sandbox }) => {
    const { ann, bob, origin, keys } = await encryptingTeam(sandbox);
    for (const person of [ann, bob]) unset(person);
    const plain = await save(bob, { title: "Plain words" });
    await push(bob);
    const older = await save(ann, { title: "SECRET made before", session: "SECRET-session" });
    const going = await save(ann, { title: "SECRET going", session: "SECRET-other" });
    const arrivals = watch(origin);

    for (const person of [ann, bob]) encryptFor(person, keys);
    await push(ann, YES);
    const head = await ann.git("rev-parse", "HEAD");
    const amended = await ann.commit("Rewritten");
    await linkCommits(await storeOf(ann), [{ from: head, to: amended }]);
    const { notices } = await push(ann, { ids: ids([older, going, plain]) });
    expect(notices.join()).toContain(`${plain.id.slice(0, 8)} is on origin in plain text`);
    await listed(bob);
    expect(ids(await findEntries(await storeOf(bob), { commit: amended }))).toEqual(ids([plain, older, going]));

    await forget(ann, { ids: [going.id], push: true });
    for (const commit of [head, amended]) {
      expect(String(await origin.git("show", `refs/notes/handoff:${commit.slice(0, 2)}/${commit.slice(2)}`))).toBe(
        `${plain.id}\n${older.id}`,
      );
    }
    expect(await arrivals()).not.toMatch(/SECRET|Plain words/);
    expect(await listed(bob)).toEqual(ids([older, plain]));
  });

  test("of a teammate's plain handoff from a private remote, and of one that is sealed again", async ({ sandbox }) => {
    const { ann, bob, origin, keys } = await encryptingTeam(sandbox);
    const inner = await sandbox.remote(bob, "inner");
    unset(bob);
    const theirs = await save(bob, { title: "SECRET of Bob" });
    await push(bob, { remote: "inner" });
    await ann.git("remote", "add", "inner", inner.dir);
    await listed(ann, { remote: "inner" });
    const arrivals = watch(origin);
    ann.write(".handoffrc", JSON.stringify({ omit: ["objective"], publish: { mode: "encrypted", recipients: keys } }));
    const { pushed } = await push(ann, { ...YES, ids: [theirs.id] });
    expect(pushed).toMatchObject([{ encrypted_for: keys }]);
    expect((await push(ann, { ids: [theirs.id] })).pushed).toEqual([]);
    expect((await choose(ann, pushed[0].id)).handoff.bundle.objective).toBeNull();
    expect(await arrivals()).not.toContain("SECRET");
  });

  test("of a handoff whose own branch asks for encryption", async ({ sandbox }) => {
    const { ann, bob, origin } = await encryptingTeam(sandbox);
    await ann.git("switch", "-qc", "topic");
    await ann.commit("Encrypt handoffs");
    const { id } = await save(ann, { title: "SECRET", branch: "topic" });
    await ann.git("switch", "-q", "main");
    const arrivals = watch(origin);
    await push(ann, { ...YES, ids: [id] });
    expect(await arrivals()).not.toContain("SECRET");
    expect(await listed(bob)).toEqual([id]);
  });
});

describe("plain text is no fall-back", () => {
  test("for what arrived encrypted or continues it, even once that is forgotten", async ({ sandbox }) => {
    const { ann, bob, origin } = await encryptingTeam(sandbox);
    const first = await save(ann, { title: "SECRET" });
    await push(ann, YES);
    await listed(bob);
    const next = await save(bob, { title: "SECRET", after: first });
    const fork = await sandbox.remote(bob, "fork");
    open(bob);
    const refused = (id, remote) =>
      expect(push(bob, { ...YES, ids: [id], remote })).rejects.toMatchObject(
        failure("policy-refused", "arrived encrypted"),
      );
    await refused(first.id, "fork");
    await refused(next.id, "origin");
    await forget(ann, { ids: [first.id], push: true });
    await refused(next.id, "origin");
    await bob.git("remote", "remove", "origin");
    await refused(next.id, "fork");
    for (const remote of [origin, fork]) expect(await allObjects(remote)).not.toContain("SECRET");
  });

  test("where the mode is missing: only an explicit `open` releases a user's own handoffs", async ({ sandbox }) => {
    const { ann, origin, keys } = await encryptingTeam(sandbox);
    const refused = (text, options = {}) =>
      expect(push(ann, { ...YES, ...options })).rejects.toMatchObject(failure("policy-refused", text));
    const first = await save(ann, { title: "SECRET" });
    ann.write(".handoffrc", JSON.stringify({ publish: { recipients: keys } }));
    await refused("has publish.recipients, but no publish.mode");
    encryptFor(ann, keys);
    await push(ann, YES);
    unset(ann);
    const other = await save(ann, { title: "Another task" });
    await refused("you publish encrypted there");
    await sandbox.remote(ann, "fork");
    await refused("was published encrypted", { ids: [first.id], remote: "fork" });
    open(ann);
    const { pushed, notices } = await push(ann, { remote: "origin" });
    expect(ids(pushed)).toEqual([other.id]);
    expect(notices.join()).toContain("become readable by everyone");
    expect(await allObjects(origin)).not.toContain("SECRET");
  });

  test("for a key or a list that cannot be used", async ({ sandbox }) => {
    const { ann, origin, keys } = await encryptingTeam(sandbox);
    await save(ann);
    const fails = (person, code, text) => expect(push(person, YES)).rejects.toMatchObject(failure(code, text));
    await fails(asPerson(ann, "nobody"), "no-key", "you have no key");
    const mistyped = keys[1].slice(0, -1) + (keys[1].endsWith("q") ? "p" : "q");
    for (const [key, text] of [
      [mistyped, `wrong character in ${mistyped}`],
      ["ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIA", "line 1: publish.recipients must hold one X25519 age key"],
      [fs.readFileSync(identityOf(ann), "utf8").split("\n")[2], "holds a secret key"],
    ]) {
      encryptFor(ann, [keys[0], key]);
      await fails(ann, "invalid-config", text);
    }
    encryptFor(ann, keys);
    fs.chmodSync(identityOf(ann), 0o644);
    await fails(ann, "no-key", "Other users can read");
    expect(await origin.git("for-each-ref", "refs/handoff", "refs/notes")).toBe("");
  });
});

describe("the list of recipients", () => {
  test("is confirmed at first and for each key that it gains or regains", async ({ sandbox }) => {
    const { ann, keys } = await encryptingTeam(sandbox);
    await save(ann);
    await push(ann, { dryRun: true });
    await expect(push(ann)).rejects.toMatchObject(failure("policy-refused", `${keys[1]} (.handoffrc)`));
    await expect(push(ann, { confirm: async () => false })).rejects.toMatchObject({ code: "cancelled" });
    const confirm = vi.fn(async () => true);
    await push(ann, { confirm });
    encryptFor(ann, []);
    await save(ann);
    expect((await push(ann, { confirm })).pushed).toMatchObject([{ encrypted_for: [keys[0]] }]);
    expect(confirm).toHaveBeenCalledTimes(1);
    encryptFor(ann, keys);
    await save(ann);
    await expect(push(ann)).rejects.toMatchObject(failure("policy-refused", "gained 1 key"));
  });

  test("gives a later key what follows, and what is pushed again by its id", async ({ sandbox }) => {
    const { ann, origin, keys, join } = await encryptingTeam(sandbox, "--object-format=sha256");
    const early = await save(ann);
    await push(ann, YES);
    const cy = await join("cy");
    await expect(choose(cy)).rejects.toMatchObject(failure("no-key", "you have no key"));
    expect((await push(ann)).notices).toEqual([]);
    encryptFor(ann, [...keys, await keyOf(cy)]);
    expect((await push(ann, YES)).notices.join()).toMatch(
      new RegExp(`does not open with 1 key in publish.recipients. \`git handoff push ${early.id.slice(0, 8)}`),
    );
    await expect(choose(cy, early.id)).rejects.toMatchObject(failure("no-key", "your key does not open"));
    const late = await save(ann);
    expect(ids((await push(ann, YES)).pushed)).toEqual([late.id]);
    expect((await push(ann, { ids: [early.id], unattended: true })).pushed).toEqual([]);
    expect(await listed(cy)).toEqual([late.id]);
    expect((await choose(cy)).notices.join()).not.toContain("encrypted");

    expect(ids((await push(ann, { ids: [early.id] })).pushed)).toEqual([early.id]);
    expect((await push(ann, { ids: [early.id] })).pushed).toEqual([]);
    expect(await fetchHandoffs(await projectOf(cy))).toMatchObject({ received: 1, notices: [] });
    expect(await encryptedFiles(origin)).toHaveLength(2);

    encryptFor(ann, keys);
    await save(ann);
    await push(ann);
    const { entry, notices } = await choose(cy);
    expect(entry.id).toBe(late.id);
    expect(notices.join()).toContain("1 encrypted handoff that your key does not open");
  });
});

describe("reading", () => {
  test("follows a plain `git fetch`, and a key that arrives later", async ({ sandbox }) => {
    const { ann, bob } = await encryptingTeam(sandbox);
    const { id } = await save(ann);
    await push(ann, YES);
    await bob.git("fetch", "-q", "origin", "+refs/handoff/*:refs/handoff-remotes/origin/*");
    fs.chmodSync(identityOf(bob), 0o640);
    await expect(choose(bob)).rejects.toMatchObject(failure("no-key", "Other users can read"));
    const ci = asPerson(bob, "ci", { GIT_HANDOFF_IDENTITY: fs.readFileSync(identityOf(bob), "utf8") });
    expect(await listed(ci, { fetch: false })).toEqual([id]);
  });

  test("that runs out of time has the newest, and the next reader goes on", async ({ sandbox }) => {
    const { ann, bob } = await encryptingTeam(sandbox);
    const saved = [];
    for (let count = 0; count < 17; count++) saved.unshift((await save(ann)).id);
    await push(ann, { ...YES, ids: saved });
    await bob.git("fetch", "-q", "origin", "+refs/handoff/*:refs/handoff-remotes/origin/*");
    let now = 0;
    const clock = vi.spyOn(performance, "now").mockImplementation(() => (now += 10_000));
    const store = await storeOf(bob).finally(() => clock.mockRestore());
    expect(ids(await findEntries(store, { all: true })).reverse()).toEqual(saved.slice(0, 16));
    expect([...store.skipped.values()]).toMatchObject([{ message: "Not decrypted yet: 1 handoff of origin." }]);
    expect(await listed(bob, { fetch: false })).toEqual(saved);
  });

  test("goes on with what was decrypted before where it cannot write", async ({ sandbox }) => {
    const { ann, bob } = await encryptingTeam(sandbox);
    const first = await save(ann);
    await push(ann, YES);
    await listed(bob);
    const second = await save(ann);
    await push(ann);
    await bob.git("fetch", "-q", "origin", "+refs/handoff/*:refs/handoff-remotes/origin/*");
    // Permissions would not stop root.
    bob.write(".git/hooks/reference-transaction", "#!/bin/sh\necho Read-only file system >&2; exit 1\n");
    fs.chmodSync(join(bob.dir, ".git/hooks/reference-transaction"), 0o755);
    const store = await storeOf(bob);
    expect(ids(await findEntries(store, { all: true }))).toEqual([first.id]);
    expect([...store.skipped.values()]).toMatchObject([failure("write-failed", "could not be decrypted")]);
    fs.rmSync(join(bob.dir, ".git/hooks"), { recursive: true });
    expect(await listed(bob, { fetch: false })).toEqual(ids([second, first]));
  });

  test("reports a bad file, reads the rest, and its author can mend it", async ({ sandbox }) => {
    const { ann, bob, origin, keys } = await encryptingTeam(sandbox);
    const [bad, good] = [await save(ann), await save(ann)];
    await push(ann, YES);
    await listed(ann);
    const [path, other] = await encryptedFiles(origin);
    const whole = blobAt(origin, path);
    for (const [bytes, text] of [
      [whole.subarray(0, -20), "damaged or cut short"],
      [whole.subarray(0, 50), "damaged or cut short"],
      [Buffer.concat([whole.subarray(0, -1), Buffer.of(~whole.at(-1))]), "damaged or cut short"],
      [blobAt(origin, other), "index entry that is not valid"],
      [await encryptArchive(new Map([["../x", "y"]]), keys), "index entry that is not valid"],
    ]) {
      await plant(origin, path, bytes);
      await expect(choose(bob, bad.id)).rejects.toMatchObject(failure("invalid-bundle", text));
    }
    expect(await listed(bob)).toEqual([good.id]);
    expect(await listed(ann)).toEqual(ids([good, bad]));
    await push(ann, { ids: [bad.id] });
    expect((await choose(bob, bad.id)).notices).toEqual([]);
  });
});

test("forget needs a key to search, but not for an id or an age", async ({ sandbox }) => {
  const { ann, bob, origin, join } = await encryptingTeam(sandbox);
  const [first, second] = [await save(ann), await save(ann, { title: "Needle" }), await save(ann)];
  await push(ann, YES);
  const cy = await join("cy");
  expect(await forget(cy, { grep: "needle", push: true })).toMatchObject({
    forgotten: [],
    notices: [expect.stringContaining("Those were not searched")],
  });
  expect((await forget(cy, { ids: [first.id.slice(0, 8)] })).still_on).toEqual(["origin"]);
  await forget(cy, { ids: [first.id], push: true });
  expect(await forget(bob, { grep: "needle", push: true })).toMatchObject({ forgotten: [second.id], still_on: [] });
  expect(await encryptedFiles(origin)).toHaveLength(1);
  await forget(cy, { olderThan: "1s", push: true });
  expect((await pathsIn(origin)).filter((path) => path.startsWith("encrypted/"))).toEqual([]);
});

test("a plain store leaves no trace of any of this", async ({ sandbox }) => {
  const { ann, bob } = await team(sandbox);
  await save(ann);
  await push(ann);
  expect(await listed(asPerson(bob, "bob", { GIT_HANDOFF_IDENTITY: "nonsense" }))).toHaveLength(1);
  expect(await bob.git("for-each-ref", "refs/handoff-decrypted")).toBe("");
});
