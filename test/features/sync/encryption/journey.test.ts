import { expect } from "vitest";
import { connect } from "../../../mcp/host.ts";
import { allObjects, objectsAfterPruning } from "../../../store/world.ts";
import { builtTest, test } from "../../../support/sandbox.ts";
import { asPerson, encryptedFiles, encryptFor, failure, keyOf, watch } from "./world.ts";

builtTest("a team hands work over a public remote, which learns nothing", { timeout: 120_000 }, async ({ sandbox }) => {
  const ann = asPerson(await sandbox.shop("CANARY-folder"), "ann");
  const origin = await sandbox.remote(ann);
  const [bob, eve] = [
    asPerson(await sandbox.clone(origin, "bob"), "bob"),
    asPerson(await sandbox.clone(origin, "eve"), "eve"),
  ];
  const made = await ann.handoff("key");
  expect(made.stdout).toMatch(/^age1\w{58}\n$/);
  expect(made.stderr).toMatch(/Back it up.*\n.*second machine/);
  const keys = [made.stdout.trim(), await keyOf(bob)];
  encryptFor(ann, keys);
  await ann.commit("Encrypt handoffs");
  await ann.git("push", "-q");
  await bob.git("pull", "-q");
  const arrivals = watch(origin);

  await ann.git("config", "user.name", "CANARY Author");
  await ann.git("switch", "-qc", "CANARY-branch");
  await ann.commit("CANARY subject", { "CANARY-committed.js": "CANARY committed\n" });
  ann.write("CANARY-path.js", "CANARY work\n");
  const { session_id } = sandbox.plant("codex/limit", ann);
  const exporting = ["export", "--with-changes", "--next", "CANARY next", "--push"];
  expect((await ann.json(...exporting)).error).toMatchObject(failure("policy-refused", keys[1]));
  const preview = await ann.json("push", "--dry-run");
  expect(JSON.stringify(preview.readable)).not.toContain("CANARY");
  expect(JSON.stringify(preview.readable_with_key)).toContain("CANARY work");
  const { id, objective, source } = await ann.json(...exporting, "--yes");
  expect(source.session_id).toBe(session_id);
  expect(await origin.git("notes", "--ref=handoff", "list")).toContain(await ann.git("rev-parse", "HEAD"));
  const { handoffs } = await ann.json("list");
  expect(handoffs).toMatchObject([{ id, published: true, title: "Now reject expired codes too" }]);
  expect(await ann.git("notes", "--ref=handoff", "show")).toContain(handoffs[0].title);

  const resumed = await bob.handoff("resume", "CANARY-branch", "--apply");
  expect(resumed.stdout, resumed.stderr).toContain("CANARY next");
  expect(bob.read("CANARY-path.js")).toBe("CANARY work\n");
  expect(JSON.stringify(await (await connect(bob)).answer("read_handoff"))).toContain("CANARY next");
  const nowhere = sandbox.folder("nowhere");
  expect((await asPerson(nowhere, "bob").json("show", "CANARY-branch", "--from", origin.dir)).id).toBe(id);

  for (const args of [["show"], ["resume", id], ["show", "--from", origin.dir]]) {
    expect((await eve.json(...args)).error).toMatchObject({
      ...failure("no-key", "has 1 encrypted handoff, and you have no key"),
      hint: expect.stringMatching(/git handoff key.*publish\.recipients/),
    });
  }
  expect(await eve.handoff("list")).toMatchObject({ status: 0, stdout: "", stderr: expect.stringContaining("no key") });
  expect(await allObjects(eve)).not.toContain("CANARY");

  expect((await ann.json("forget", id, "--push", "--yes")).still_on).toEqual([]);
  expect(await encryptedFiles(origin)).toEqual([]);
  const arrived = await arrivals();
  for (const word of ["CANARY", session_id, objective.text.slice(0, 20), handoffs[0].title, "codex"])
    expect(arrived).not.toContain(word);
  expect(await objectsAfterPruning(ann)).not.toContain("CANARY next");
  expect((await bob.json("fetch")).removed).toBe(1);
  expect(await objectsAfterPruning(bob)).not.toContain("CANARY next");
});

test("the push hook encrypts, and never accepts a new key", { timeout: 120_000 }, async ({ sandbox }) => {
  const ann = asPerson(await sandbox.repo("ann"), "ann");
  const origin = await sandbox.remote(ann);
  const [own, added] = [await keyOf(ann), await keyOf(asPerson(ann, "mallory"))];
  encryptFor(ann, [own]);
  await ann.commit("Encrypt handoffs");
  const { stdout, stderr } = await ann.handoff("init", "--publish");
  expect(stdout + stderr).toMatch(/They are encrypted.*confirm.*`git handoff push`/);
  expect(stdout + stderr).not.toContain("readable by everyone");
  expect((await ann.handoff("push", "--yes")).status).toBe(0);
  const arrivals = watch(origin);
  await ann.json("export", "--no-session", "--objective", "CANARY first");
  await ann.git("push", "-q");
  await expect.poll(() => encryptedFiles(origin).catch(() => []), { timeout: 30_000, interval: 300 }).toHaveLength(1);

  encryptFor(ann, [own, added]);
  await ann.commit("Add a key");
  await ann.json("export", "--no-session", "--objective", "CANARY second");
  const pushed = await ann.run("git", ["push", "-q"]);
  expect(pushed.status).toBe(0);
  expect(pushed.stderr).toMatch(new RegExp(`no handoff is published.*gained 1 key.*${added}`, "s"));
  const { findings } = await ann.json("doctor", "--no-fetch");
  expect(findings.filter(({ area }) => area === "encryption")).toMatchObject([
    { state: "ok" },
    { state: "fault", text: expect.stringContaining("not confirmed") },
  ]);
  expect(await encryptedFiles(origin)).toHaveLength(1);
  expect(await arrivals()).not.toContain("CANARY");
});
