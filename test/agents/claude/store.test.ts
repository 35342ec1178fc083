import fs from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { agent } from "../../../src/agents/claude/agent.ts";
import { reader } from "../../../src/agents/claude/reader.ts";
import { processStartTicks } from "../../../src/base/processes.ts";
import { SESSION_ID, Transcript } from "../../support/claude.ts";
import { FIXTURES, test } from "../../support/sandbox.ts";

const start = (envelope = {}) => new Transcript(envelope).user("First words").say("Done");
const list = (sandbox, query = {}) => reader.list(sandbox.context(), query);
const ids = async (sandbox, query) => (await list(sandbox, query)).sessions.map(({ id }) => id).sort();

describe("listing", () => {
  test("the id is the file's, and the directories are those of its own records", async ({ sandbox }) => {
    const transcript = new Transcript({ sessionId: "parent", cwd: "/work/other" }).user(
      "[Request interrupted by user]",
    );
    Object.assign(transcript.envelope, { sessionId: SESSION_ID, cwd: "/work/app" });
    const path = transcript.user("First words").add({ type: "system", cwd: "/work/app/src" }).plant(sandbox);
    expect((await list(sandbox)).sessions).toEqual([
      {
        provider: "claude",
        id: SESSION_ID,
        cwd: "/work/app",
        lastCwd: "/work/app/src",
        path,
        title: "First words",
        updatedAt: "2026-02-03T10:00:03.000Z",
      },
    ]);
  });

  test.for([
    [
      [
        { type: "custom-title", customTitle: "Mine" },
        { type: "ai-title", aiTitle: "Made" },
      ],
      "Mine",
    ],
    [
      [
        { type: "ai-title", aiTitle: "Old" },
        { type: "ai-title", aiTitle: "New" },
      ],
      "New",
    ],
    [[{ type: "summary", summary: "Own", leafUuid: "r-2" }], "Own"],
    [[{ type: "summary", summary: "Another session's", leafUuid: "elsewhere" }], "First words"],
  ])("the title after %j", async ([records, title], { sandbox }) => {
    records.reduce((transcript, record) => transcript.raw(record), start()).plant(sandbox);
    expect((await list(sandbox)).sessions).toMatchObject([{ title }]);
  });

  test("a first prompt with a large image still gives the directory and the title", async ({ sandbox }) => {
    const image = { type: "image", source: { data: "A".repeat(3_000_000) } };
    new Transcript().user([image, { type: "text", text: "See" }]).plant(sandbox);
    expect((await list(sandbox)).sessions).toMatchObject([{ cwd: "/work/app", title: "See" }]);
  });

  test("folders that cannot match are skipped, and long names match by their start", async ({ sandbox }) => {
    const long = `/${"deep/".repeat(50)}app`;
    start({ cwd: "/work/my.app/src" }).plant(sandbox, "below");
    start({ cwd: "/work/other" }).plant(sandbox, "other");
    start({ cwd: long }).plant(sandbox, "long", `${long.replaceAll("/", "-").slice(0, 200)}-1x2y3z`);
    start({ cwd: "c:\\Code\\app" }).plant(sandbox, "windows");
    expect(await ids(sandbox, { roots: ["/work/my.app", long, "C:/Code/app"] })).toEqual(["below", "long", "windows"]);
    expect(await ids(sandbox, { id: "ot" })).toEqual(["other"]);
  });

  test("files that are no sessions are passed over, and a foreign one is a problem", async ({ sandbox }) => {
    start().plant(sandbox, "agent-a1");
    new Transcript().plant(sandbox, "empty");
    new Transcript().raw({ type: "summary" }).plant(sandbox, "stub");
    const path = new Transcript().raw("not json").plant(sandbox, "foreign");
    expect(await list(sandbox)).toMatchObject({ sessions: [], problems: [{ path }] });
  });

  test("CLAUDE_CONFIG_DIR moves the store", async ({ sandbox }) => {
    start().plant(sandbox, "default");
    start().save(join(sandbox.root, "moved/projects/-work-app/moved.jsonl"));
    sandbox.env.CLAUDE_CONFIG_DIR = join(sandbox.root, "moved");
    expect(agent.stores(sandbox.context())).toEqual([join(sandbox.root, "moved/projects")]);
    expect(await ids(sandbox, {})).toEqual(["moved"]);
  });
});

describe("a named file", () => {
  test.for(["utf8", "utf16le"])("may have any name, in %s", async (encoding, { sandbox }) => {
    const path = join(sandbox.root, "copy.txt");
    fs.writeFileSync(path, `\uFEFF${start().lines.join("\r\n")}`, encoding);
    expect(await reader.openFile(sandbox.context(), path)).toMatchObject({ id: SESSION_ID, cwd: "/work/app" });
  });

  test("of any other agent is not claimed", async ({ sandbox }) => {
    const others = fs
      .readdirSync(FIXTURES, { recursive: true, encoding: "utf8" })
      .filter((name) => !name.startsWith("claude") && /\.jsonl?$/.test(name));
    const claimed = [];
    for (const name of others) if (await reader.openFile(sandbox.context(), join(FIXTURES, name))) claimed.push(name);
    expect(others.filter((name) => /^(qwen|droid|cursor).*\.jsonl$/.test(name))).not.toEqual([]);
    expect(claimed).toEqual([]);
  });
});

describe("a live writer", () => {
  const evidence = (sandbox, entry, transcript = start()) => {
    const own = { pid: process.pid, sessionId: SESSION_ID, procStart: processStartTicks(process.pid), status: "busy" };
    sandbox.folder("home").write(".claude/sessions/1.json", JSON.stringify({ ...own, ...entry }));
    return reader.liveEvidence(sandbox.context(), { id: SESSION_ID, path: transcript.plant(sandbox) });
  };

  test("is a running process that has this session", async ({ sandbox }) => {
    expect(await evidence(sandbox, {})).toBe(`process ${process.pid} is working on it`);
    expect(await evidence(sandbox, { sessionId: "another" })).toBeUndefined();
    expect(await evidence(sandbox, { pid: 2 ** 30 })).toBeUndefined();
  });

  test.runIf(process.platform === "linux")("is not a later process with the same id", async ({ sandbox }) => {
    expect(await evidence(sandbox, { procStart: "1" })).toBeUndefined();
  });

  test("is not a process that is younger than the record, where only ps can tell", async ({ sandbox }) => {
    const session = { id: SESSION_ID, path: start().plant(sandbox) };
    sandbox
      .folder("home")
      .write(".claude/sessions/1.json", JSON.stringify({ pid: process.pid, sessionId: SESSION_ID }));
    const secondsLater = (seconds: number) =>
      reader.liveEvidence(
        { ...sandbox.context(), platform: "darwin", now: () => new Date(Date.now() + seconds * 1000) },
        session,
      );
    expect(await secondsLater(0)).toBe(`process ${process.pid} has it open`);
    expect(await secondsLater(process.uptime() + 120)).toBeUndefined();
  });

  test("is said to be set to continue, until that is cancelled", async ({ sandbox }) => {
    const waiting = start().system("informational", { content: "Limit · set to continue automatically at 1pm" });
    expect(await evidence(sandbox, {}, waiting)).toContain("set to continue");
    waiting.system("informational", { content: "Automatic continue cancelled" });
    expect(await evidence(sandbox, { status: "idle" }, waiting)).toBe(`process ${process.pid} has it open`);
  });
});
