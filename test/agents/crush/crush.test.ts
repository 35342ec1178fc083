import fs from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { agent } from "../../../src/agents/crush/agent.ts";
import { outcomeOf } from "../../../src/agents/crush/tools.ts";
import { test } from "../../support/sandbox.ts";
import { listed, put, SHOP, story } from "../../support/session-logs.ts";

function register(sandbox, ...projects) {
  const entries = projects.map(([path, data_dir]) => ({ path, data_dir }));
  put(sandbox, ".local/share/crush/projects.json", JSON.stringify({ projects: entries }));
}

test("a database that unrelated projects share is no one's, and one that folders share is their project's", async ({
  sandbox,
}) => {
  sandbox.plant("crush/limit");
  const data = join(sandbox.home, "crush-data");
  register(sandbox, [`${SHOP}/src`, data], [SHOP, data]);
  expect((await listed(sandbox, agent, { roots: [SHOP] })).sessions).toMatchObject([{ cwd: SHOP }]);
  register(sandbox, [SHOP, data], ["/tmp/demo/blog", data]);
  expect((await listed(sandbox, agent, { roots: [SHOP] })).sessions).toEqual([]);
  expect((await listed(sandbox, agent)).sessions).toMatchObject([{ cwd: null }]);
});

test("a project's link to another's database is not followed", async ({ sandbox }) => {
  sandbox.plant("crush/limit");
  const { dir } = sandbox.folder("project");
  fs.symlinkSync(join(sandbox.home, "crush-data"), join(dir, ".crush"));
  register(sandbox, [dir, join(dir, ".crush")]);
  expect(await listed(sandbox, agent)).toMatchObject({ sessions: [], problems: [{ path: join(dir, ".crush") }] });
});

test.for([
  [{ end_time: 1, output: "" }, { exitCode: 0 }],
  [{ end_time: 1, output: "Exit code 3 is a usage error\n" }, { exitCode: 0 }],
  [
    { end_time: 1, output: "a\n\n... [9 lines truncated] ...\n\nb\nExit code 3" },
    { exitCode: 3, cut: "start" },
  ],
  [
    { end_time: 1, output: "\nCommand was aborted before completion" },
    { exitCode: null, ended: "interrupted" },
  ],
  [
    { end_time: 1, background: true },
    { exitCode: null, unfinished: true },
  ],
  [{}, { exitCode: null }],
])("a command with the metadata %j ends as %j", ([metadata, expected]) => {
  expect(outcomeOf({ kind: "command" }, { metadata: JSON.stringify(metadata) }).result).toMatchObject(expected);
});

test("the prompt that initializes a project is not the user's words", async ({ sandbox }) => {
  const { objective } = sandbox.plant("crush/limit");
  const path = join(sandbox.home, "crush-data", "crush.db");
  // Of the same length, so that the database stays whole.
  const sent = "Analyze this codebase and create/update **AGENTS.md** to help future agents".padEnd(
    objective.length,
    ".",
  );
  fs.writeFileSync(path, fs.readFileSync(path, "latin1").replaceAll(objective, sent), "latin1");
  expect((await story(sandbox, agent)).slice(0, 2)).toEqual(["user: /init", `follows init: ${sent}`]);
});
