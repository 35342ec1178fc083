import { expect } from "vitest";
import { fetchHandoffs } from "../../src/features/sync/fetch.ts";
import { test } from "../support/sandbox.ts";
import { projectOf, push, save, team } from "./world.ts";

test("remotes whose names start with another's keep their own stores and notes", async ({ sandbox }) => {
  const { ann, bob, origin } = await team(sandbox);
  const { id } = await save(ann);
  await push(ann);
  // Newer gits refuse such names in `git remote add`, and still use them.
  for (const name of ["origin/x", "origin/store"]) await bob.git("config", `remote.${name}.url`, origin.dir);
  // As the releases before this one left them.
  await bob.git(
    "fetch",
    "-q",
    origin.dir,
    "refs/notes/handoff:refs/notes/handoff-origin/x",
    "refs/handoff/store:refs/handoff-remotes/origin/x/store",
    "refs/handoff/store:refs/handoff-remotes/origin/store/store",
  );

  const project = await projectOf(bob);
  const received = [];
  for (const remote of ["origin", "origin/x", "origin/store", "origin"])
    received.push((await fetchHandoffs(project, { remote })).received);
  expect(received).toEqual([1, 0, 0, 0]);
  expect(
    (await bob.git("for-each-ref", "--format=%(refname)", "refs/handoff-remotes", "refs/notes")).split("\n"),
  ).toEqual([
    "refs/handoff-remotes/origin%2Fstore/store",
    "refs/handoff-remotes/origin/store",
    "refs/handoff-remotes/origin/x/store",
    "refs/notes/handoff-origin",
    "refs/notes/handoff-origin%2Fstore",
    "refs/notes/handoff-origin%2Fx",
  ]);
  expect(await bob.git("log", "-1", "--notes=handoff*", "--format=%N")).toContain(id);
});
