import { createHash } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { ids, said, save, team } from "../store/world.ts";
import { ClaudeSession } from "../support/claude-session.ts";
import { test } from "../support/sandbox.ts";
import { connect } from "./host.ts";

const MARKER = "[git-handoff resume: handoff 0123456789abcdef of task 0123456789abcdef]";

async function childrenOf(folder, pid: number) {
  const { stdout } = await folder.run("ps", ["-A", "-o", "ppid=", "-o", "args="]);
  expect(stdout).toContain("node");
  return stdout.split("\n").filter((line) => Number.parseInt(line, 10) === pid);
}

function digestOf(folder: string) {
  const files = fs.readdirSync(folder, { recursive: true }).filter((name) => fs.statSync(join(folder, name)).isFile());
  const hash = (name) =>
    createHash("sha1")
      .update(fs.readFileSync(join(folder, name)))
      .digest("hex");
  return Object.fromEntries(files.map((name) => [name, hash(name)]));
}

test("a host finds a session, previews it, stores it, and reads, checks and expands the handoff", async ({
  sandbox,
}) => {
  const repo = await sandbox.repo();
  const request = `Add discount codes. ${"Mind the rounding. ".repeat(1500)}That is all.`;
  const session = new ClaudeSession(repo).user(request).bash("npm test", "RAW-OUTPUT\n# pass 3\n# fail 0");
  session.edit("README.md").say("Done.").settle();
  const host = await connect(repo);
  expect(
    host.tools.map(({ name, annotations }) => [name, annotations.readOnlyHint, annotations.openWorldHint]),
  ).toEqual([
    ["list_sessions", true, false],
    ["export_handoff", false, false],
    ["list_handoffs", true, false],
    ["read_handoff", true, true],
    ["expand_handoff", true, false],
    ["check_handoff", true, false],
    ["search_history", true, false],
    ["explain_lines", true, false],
  ]);
  expect(host.tools.filter(({ outputSchema }) => outputSchema?.type !== "object")).toEqual([]);

  expect((await host.answer("list_sessions")).sessions).toMatchObject([{ session_id: session.id }]);
  const statements = { decisions: ["Round down"], next_actions: ["Reject expired codes"], max_bytes: 8192 };
  const preview = await host.answer("export_handoff", { ...statements, dry_run: true });
  expect(preview).toMatchObject({ outcome: "preview", text: expect.stringContaining("Reject expired codes") });
  expect(await repo.git("for-each-ref", "refs/handoff")).toBe("");
  const { id, outcome } = await host.answer("export_handoff", statements);
  expect(outcome).toBe("stored");
  const bundle = await repo.json("show");
  expect(bundle).toMatchObject({ id, decisions: [{ text: "Round down", by: "host" }] });

  repo.write("README.md", "changed\ntwice\n");
  const before = digestOf(sandbox.root);
  expect(ids((await host.answer("list_handoffs")).handoffs)).toEqual([id]);
  const { content } = await host.call("read_handoff");
  expect(`${content[0].text}\n`).toBe((await repo.handoff("show")).stdout);
  expect(await host.answer("check_handoff")).toMatchObject({
    state: "stale",
    changed_paths: ["README.md"],
    tests: [{ command: "npm test", validity: "stale" }],
  });
  expect((await host.answer("explain_lines", { file: "README.md", line: 1 })).ranges).toMatchObject([
    { start: 1, end: 1 },
  ]);
  for (const args of [{ file: "README.md:2" }, { file: "README.md:2:7", line: 2 }, { file: "README.md:2-2" }]) {
    expect((await host.answer("explain_lines", args)).ranges).toMatchObject([{ start: 2, end: 2 }]);
  }
  expect(await host.failure("explain_lines", { file: "README.md:2", line: 1 })).toMatchObject({
    code: "usage",
    message: expect.stringContaining("other lines"),
  });
  expect(await host.failure("explain_lines", { file: session.path })).toMatchObject({ code: "usage" });
  const pages = [];
  for (let offset = 0; offset !== null; offset = pages.at(-1).next_offset) {
    pages.push(await host.answer("expand_handoff", { ref: bundle.objective.ref, offset }));
  }
  expect(pages.map(({ truncated }) => truncated)).toEqual([true, true, false]);
  expect(pages.map(({ entries }) => entries[0].text).join("")).toBe(request);
  const command = await host.answer("expand_handoff", { ref: bundle.tests[0].ref });
  expect(command.entries).toEqual([{ kind: "command", text: "npm test", exit_code: 0 }]);

  const { resources } = await host.client.listResources();
  expect(resources.map(({ uri }) => uri)).toEqual([`handoff://${id}`]);
  expect((await host.client.readResource({ uri: resources[0].uri })).contents[0].text).toBe(content[0].text);
  expect((await host.client.readResource({ uri: `handoff://${id}/bundle` })).contents[0].text).toContain("format: 1");
  expect((await host.answer("read_handoff", { view: "review" })).text).toContain("npm test");
  expect(digestOf(sandbox.root)).toEqual(before);
  await expect.poll(() => childrenOf(repo, host.pid), { timeout: 20_000 }).toEqual([]);
});

test("no argument leads out of the repository", async ({ sandbox }) => {
  const [repo, other] = [await sandbox.repo(), await sandbox.repo("other")];
  const foreign = new ClaudeSession(other).user("The other project's plan").settle();
  const file = join(repo.dir, "stolen.yaml");
  await other.handoff("export", "--output", file);
  const onOddBranch = await save(repo, { branch: "fix/package.json" });
  const host = await connect(repo);

  for (const handoff of [file, "stolen.yaml", "--output=x", "https://127.0.0.1/x.git"]) {
    expect(await host.failure("read_handoff", { handoff })).toMatchObject({ code: "no-handoff" });
  }
  expect(await host.failure("check_handoff", { handoff: file })).toMatchObject({ code: "no-handoff" });
  expect(await host.failure("expand_handoff", { handoff: file, ref: "0:1" })).toMatchObject({ code: "no-handoff" });
  expect(await host.failure("export_handoff", { no_session: true, parent: file })).toMatchObject({
    code: "no-handoff",
  });
  expect(await host.failure("export_handoff", { session_id: foreign.id })).toMatchObject({ code: "not-authorized" });
  for (const args of [{ file: foreign.path }, { push: true }, { output: file }, { via: "app-server" }]) {
    expect(await host.failure("export_handoff", args)).toMatchObject({
      code: "usage",
      hint: expect.stringContaining("dry_run"),
    });
  }
  await expect(host.client.readResource({ uri: `file://${file}` })).rejects.toMatchObject({
    code: -32602,
    data: { code: "no-handoff" },
  });
  expect((await host.answer("list_sessions")).sessions).toEqual([]);
  expect((await host.answer("read_handoff", { handoff: "fix/package.json" })).id).toBe(onOddBranch.id);

  const homeless = await connect(sandbox.folder("."));
  expect(await homeless.failure("list_sessions")).toMatchObject({ code: "no-repository" });
});

test("it fetches as it starts, and never in a tool", async ({ sandbox }) => {
  const { ann, bob } = await team(sandbox);
  const first = await save(ann);
  await ann.handoff("push", "--yes");
  const offline = await connect(bob, "--no-fetch");
  expect((await offline.failure("read_handoff")).message).toContain("have not been fetched");

  const host = await connect(bob);
  expect((await host.answer("read_handoff")).id).toBe(first.id);
  const second = await save(ann, { after: first });
  await ann.handoff("push", "--yes");
  expect(await host.failure("read_handoff", { handoff: second.id })).toMatchObject({ code: "no-handoff" });
  expect(await host.failure("export_handoff", { no_session: true, parent: second.id })).toMatchObject({
    code: "no-handoff",
  });
  await bob.handoff("fetch");
  expect((await host.answer("read_handoff")).id).toBe(second.id);
});

test("answers and errors are bounded, hold no resume marker, and follow the settings of the moment", async ({
  sandbox,
}) => {
  const repo = await sandbox.repo();
  await save(repo, { title: MARKER, findings: [said(MARKER, "host")] });
  const host = await connect(repo);
  for (const view of ["continue", "transcript", "bundle"]) {
    const text = JSON.stringify(await host.call("read_handoff", { view }));
    expect(text).toContain("0123456789abcdef");
    expect(text).not.toContain("[git-handoff resume: ");
  }
  expect(JSON.stringify([await host.call("list_handoffs"), await host.client.listResources()])).not.toContain(
    "[git-handoff resume: ",
  );

  await host.answer("export_handoff", { no_session: true, objective: "Tidy up" });
  for (let index = 0; index < 400; index++) repo.write(`${"long-name-".repeat(20)}${index}`, "");
  const status = await host.answer("check_handoff");
  expect(status).toMatchObject({ state: "stale", truncated: true });
  expect(JSON.stringify(status).length).toBeLessThan(48 * 1024);
  expect((await host.failure("list_handoffs", { ["x".repeat(100_000)]: 1 })).message.length).toBeLessThan(2100);
  expect(await host.failure("list_handoffs", { limit: 101 })).toMatchObject({ code: "usage" });

  const preview = { no_session: true, dry_run: true, objective: "Ship Bluebird" };
  expect((await host.answer("export_handoff", preview)).text).toContain("Bluebird");
  repo.write(".handoffrc", "redact:\n  patterns: [Bluebird]\n");
  expect((await host.answer("export_handoff", preview)).text).not.toContain("Bluebird");
});

test("stdout holds only the protocol, and the server ends with its input, after its last answer", async ({
  sandbox,
}) => {
  const repo = await sandbox.repo();
  const call = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "list_handoffs" } };
  const input = `not json\n{"json":"but no message"}\n${JSON.stringify(call)}\n`;
  const { status, stdout, stderr } = await repo.run("git", ["handoff", "mcp"], { input });
  expect(status).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ id: 1, result: { structuredContent: { handoffs: [] } } });
  expect(stderr).toContain("was ignored");
});

test("calls that a host makes at once take turns, so no export hides another", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  new ClaudeSession(repo).user("Add discount codes").say("Done.").settle();
  const host = await connect(repo);
  const [, , , { text }] = await Promise.all([
    host.answer("export_handoff", { decisions: ["Round down"] }),
    host.failure("read_handoff", { handoff: "nowhere" }),
    host.answer("export_handoff", { next_actions: ["Ask Kim"] }),
    host.answer("read_handoff"),
  ]);
  for (const statement of ["Round down", "Ask Kim"]) expect(text).toContain(statement);
});
