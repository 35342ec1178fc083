import { dirname, join } from "node:path";
import { expect } from "vitest";
import { exportHandoff } from "../../src/features/export/export.ts";
import { expandHandoff } from "../../src/features/show/expand.ts";
import { openProject } from "../../src/project/project.ts";
import { Transcript } from "../support/claude.ts";
import * as codex from "../support/codex.ts";
import { test } from "../support/sandbox.ts";
import { put, second } from "../support/session-logs.ts";

const ORDER = "Audit the loop. Never edit a file.";
const timestamp = second(1);
const source = { subagent: { thread_spawn: { parent_thread_id: "parent-1" } } };

const FILES = {
  claude: (sandbox) =>
    new Transcript({ isSidechain: true, sessionId: "parent-1" }).user(ORDER).save(join(sandbox.home, "agent-a1.jsonl")),
  codex: (sandbox) =>
    codex.writeRollout(sandbox, codex.idOf(1), [codex.meta(codex.idOf(1), { source }), ...codex.turn(ORDER)]),
  cursor: (sandbox) =>
    put(sandbox, "agent-transcripts/parent-1/subagents/a1.jsonl", [{ role: "user", message: { content: ORDER } }]),
  droid: (sandbox) =>
    put(sandbox, "a1.jsonl", [
      { type: "session_start", id: "a1", title: "", callingSessionId: "parent-1" },
      { type: "message", timestamp, message: { role: "user", content: ORDER } },
    ]),
  gemini: (sandbox) =>
    put(sandbox, ".gemini/tmp/shop/chats/parent-1/a1.jsonl", [
      { sessionId: "a1", projectHash: "0", kind: "subagent" },
      { id: "u", type: "user", timestamp, content: ORDER },
    ]),
  grok(sandbox) {
    put(sandbox, "a1/summary.json", [{ session_kind: "subagent", parent_session_id: "parent-1" }]);
    const update = { sessionUpdate: "user_message_chunk", content: { type: "text", text: ORDER } };
    return put(sandbox, "a1/updates.jsonl", [{ timestamp: 1, params: { sessionId: "a1", update } }]);
  },
  kiro(sandbox) {
    put(sandbox, "a1.json", [{ parent_session_id: "parent-1", session_created_reason: "subagent" }]);
    return put(sandbox, "a1.jsonl", [
      { version: "v1", kind: "Prompt", data: { content: [{ kind: "text", data: ORDER }] } },
    ]);
  },
  opencode(sandbox) {
    put(sandbox, "storage/message/ses_1/m.json", [{ role: "user" }]);
    put(sandbox, "storage/part/m/p.json", [{ type: "text", text: ORDER }]);
    return put(sandbox, "storage/session/shop/ses_1.json", [{ id: "ses_1", parentID: "parent-1" }]);
  },
  qwen: (sandbox) =>
    put(sandbox, "agent-a1.jsonl", [
      {
        type: "user",
        uuid: "1",
        parentUuid: null,
        sessionId: "parent-1",
        agentId: "a1",
        message: { parts: [{ text: ORDER }] },
      },
    ]),
};

test.for(Object.keys(FILES))(
  "a subagent's file of %s names its parent, whose orders are not the user's",
  async (name, { sandbox }) => {
    const file = FILES[name](sandbox);
    const project = await openProject({ ...sandbox.context(), cwd: dirname(file) });
    const {
      handoff: { bundle },
      notices,
    } = await exportHandoff(project, { file, dryRun: true });
    const note = expect.stringMatching(/file of a subagent.*session parent-1/);
    expect(bundle).toMatchObject({ source: { provider: name }, objective: null, constraints: [] });
    expect(bundle.source.session_id).not.toBe("parent-1");
    expect(bundle.completeness.notes).toContainEqual(note);
    expect(notices).toContainEqual(note);
  },
);

test("a subagent's log is told from its parent's, though both have one name", async ({ sandbox }) => {
  const shop = await sandbox.shop();
  sandbox.plant("kimi/compact", shop);
  const project = await openProject(sandbox.context(shop.dir));
  const { bundle } = (await exportHandoff(project, {})).handoff;
  expect(bundle.source.parts.map(({ name }) => name)).toEqual(["wire.jsonl", "wire.jsonl"]);
  expect(bundle.workspace.consistent).toBe(true);
  for (const command of ["cat staging.txt", "wc -l CODES.md"]) {
    const { ref } = bundle.commands.find((entry) => entry.command === command);
    expect((await expandHandoff(project, { ref })).entries).toMatchObject([{ command }]);
  }
});
