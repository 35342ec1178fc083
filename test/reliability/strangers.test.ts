import { expect } from "vitest";
import { blobIdOf } from "../../src/git/object-format.ts";
import { ids, pathsIn, push, save, tamper, team } from "../store/world.ts";
import { test } from "../support/sandbox.ts";
import { PAYLOADS, readHostileBundle } from "./hostile.ts";

const REF = "refs/handoff/store";
const ALIASES = Array.from({ length: 40 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]\n`).join("");

const DAMAGE = [
  ["invalid-bundle", () => "{ not: [yaml"],
  ["invalid-bundle", (text) => text.replace("discount", "altered")],
  ["too-large", (text) => text + "#".repeat(2 << 20)],
  ["invalid-bundle", (text) => `${text}deep: ${"[".repeat(400_000)}${"]".repeat(400_000)}\n`],
  ["invalid-bundle", (text) => `${text}a0: &a0 x\n${ALIASES}`],
  ["invalid-bundle", (text) => text.replace("instructions: []\n", `instructions:\n${"  - {}\n".repeat(100_000)}`)],
  ["newer-format", (text) => text.replace("format: 1", "format: 2")],
];

test("a bad bundle whose index entry vouches for it is skipped by every reader", async ({ sandbox }) => {
  const { ann, origin, bob } = await team(sandbox);
  const good = await save(ann);
  const bad = [];
  for (const _damage of DAMAGE) bad.push(await save(ann));
  await push(ann);
  const paths = await pathsIn(origin);
  for (const [index, { id, path, blob }] of bad.entries()) {
    const text = DAMAGE[index][1](`${await origin.git("show", `${REF}:${path}`)}\n`);
    const filed = paths.filter((other) => other.startsWith("by-") && other.endsWith(id));
    const entry = (await origin.git("show", `${REF}:${filed[0]}`)).replace(blob, blobIdOf(Buffer.from(text), "sha1"));
    await tamper(origin, { [path]: text, ...Object.fromEntries(filed.map((other) => [other, entry])) });
  }

  expect(ids((await bob.json("list")).handoffs)).toContain(good.id);
  for (const command of ["show", "status", "resume"]) {
    const { stdout, stderr } = await bob.handoff(command, "--json");
    expect(JSON.parse(stdout).id).toBe(good.id);
    expect(stderr).toContain(`Skipped: Handoff ${bad.at(-1).id.slice(0, 8)} has format 2`);
  }
  for (const [index, { id }] of bad.entries()) {
    expect((await bob.json(["show", "status", "resume"][index % 3], id)).error.code).toBe(DAMAGE[index][0]);
  }
});

test("a fetched store of a few objects that unfold into millions of folders hangs nothing", async ({ sandbox }) => {
  const { ann, origin, bob } = await team(sandbox);
  const good = await save(ann);
  await push(ann);
  const makeTree = async (lines) => (await origin.run("git", ["mktree"], { input: lines.join("") })).stdout.trim();
  const folders = (names, id) => names.map((name) => `040000 tree ${id}\t${name}\n`);
  const numbers = (from, count) => Array.from({ length: count }, (_, index) => String(from + index));
  const day = await makeTree([`100644 blob ${good.record}\t20260301T100000000Z-${"f".repeat(16)}\n`]);
  const month = await makeTree(folders(numbers(10, 90), day));
  const months = numbers(3000, 5000).flatMap((year) => numbers(10, 3).map((number) => `${year}-${number}`));
  const honest = `${await origin.git("ls-tree", `${REF}:by-time`)}\n`;
  const byTime = await makeTree([honest, ...folders(months, month)]);
  const others = (await origin.git("ls-tree", REF)).replace(/^.*\tby-time$/m, folders(["by-time"], byTime)[0].trim());
  await origin.git("update-ref", REF, await origin.git("commit-tree", "-mx", await makeTree([`${others}\n`])));
  const own = await save(bob);

  const { stdout, stderr } = await bob.handoff("list", "--json");
  expect(ids(JSON.parse(stdout).handoffs)).toEqual([own.id, good.id]);
  expect(stderr).toContain("Skipped: Handoff ffffffff");
  expect(await bob.json("fetch")).toMatchObject({ received: 0 });
  expect(await bob.json("forget", good.id, "--push")).toMatchObject({ forgotten: [good.id], still_on: [] });
});

test("options, escapes and markup in every string of a bundle stay inert in every reader", ({ sandbox }) =>
  readHostileBundle(sandbox, PAYLOADS["options, escapes and markup"]));
