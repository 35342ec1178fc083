import { expect, test } from "vitest";
import { createLedger } from "../../../src/agents/kit/call-ledger.ts";
import { summaryEvents } from "../../../src/agents/kit/compaction.ts";
import { editIntent, editsInPatch, linesOfDiff } from "../../../src/agents/kit/edits.ts";
import { callEvents, commandName } from "../../../src/agents/kit/events.ts";
import { readIntent } from "../../../src/agents/kit/intents.ts";
import { outsideIntent } from "../../../src/agents/kit/outside-calls.ts";
import { rowsPart } from "../../../src/agents/kit/sqlite/sessions.ts";

test.for([
  ["mcp__github__add_issue_comment", true],
  ["mcp__github__merge_pull_request", true],
  ["mcp__jira__addCommentToJiraIssue", true],
  ["mcp__slack__slack_post_message", true],
  ["mcp__search__update_index", true],
  ["mcp__github__pull_request_read", undefined],
  ["mcp__gitlab__merge_request_diffs", undefined],
  ["mcp__blog__post_get", undefined],
  ["mcp__deploy__status", undefined],
  ["mcp__context7__resolve-library-id", undefined],
])("whether %s changes something outside", ([tool, outward]) => {
  expect(outsideIntent(tool, { body: "Text" })).toMatchObject({ outward, posted: outward && "Text" });
});

test("an address is made of the arguments that name a place", () => {
  const input = { owner: "shop", repo: "cart", pullNumber: 7, api_key: "secret", perPage: 30 };
  expect(outsideIntent("mcp__github__pull_request_read", input).address).toBe("shop cart 7");
});

test("a call with no result is told once, and its result still counts if it comes", () => {
  const calls = createLedger();
  calls.open(1, editIntent("a.js"), {});
  calls.open(2, outsideIntent("send_mail", {}), {});
  expect(calls.unanswered("mid_turn")).toEqual([]);
  expect(calls.unanswered()).toMatchObject([{ kind: "failed-edit" }, { outward: true, unfinished: true }]);
  expect(calls.unanswered()).toEqual([]);
  expect(calls.close(1, () => ({ succeeded: true }), {})).toMatchObject([{ kind: "edit", path: "a.js" }]);
});

test("a read that failed is no read, and a denial by the system no refusal", () => {
  expect(callEvents(readIntent("gone.js"), { succeeded: false })).toEqual([]);
  const failure = (text) => callEvents(editIntent("a.js"), { succeeded: false, text })[0];
  expect(failure("EACCES: permission denied").error).toBe("EACCES: permission denied");
  expect(failure("patch rejected by user").refused).toBe(true);
});

test("an edit names the declarations that it adds, and its longest hunk", () => {
  const old_string = "func Old() {";
  const new_string = `${old_string}\nfunc (c *Cart) Total() {\ntype Line struct {\n  def tax(self):\ntype your name here`;
  expect(editIntent("a.go", "modified", { old_string, new_string }).files[0].symbols).toEqual(["Total", "Line", "tax"]);
  expect(editIntent("a.md", "modified", { new_string }).files[0].symbols).toBeUndefined();
  const diff = "@@\n func Near() {\n-func Old() {\n+func Old(x) {\n+  def tax(self):\n-def gone():\n++def sum():";
  expect(editsInPatch(`*** Update File: a.go\n${diff}`, "/w")[0].symbols).toEqual(["tax"]);
  expect(linesOfDiff("@@ -1,2 +1,3 @@\n@@ -90,2 +91,20 @@")).toEqual({ start: 91, end: 110 });
});

test.for([
  ["\\\n  npm test \\\n  --watch", "Test", "npm test --watch"],
  ["git commit -F - <<END\nTax\nEND", "Commit", "Commit"],
])("the refused command %j", ([command, description, name]) => {
  expect(commandName(command, description)).toBe(name);
});

test.for([
  ["Analysis:\nHmm\nSummary: a draft\nHmm\nSummary:\nKept", ["Kept"]],
  ["Analysis:\nHmm, and no end", []],
  ["<analysis>Hmm </analysis> hmm</analysis>\n<summary>Kept</summary>", ["Kept"]],
  ["Kept\n<scratchpad>Hmm, and no end", ["Kept"]],
  ["The <analysis> tag is parsed", ["The <analysis> tag is parsed"]],
])("the summary %j", ([summary, texts]) => {
  expect(summaryEvents(summary).map(({ text }) => text)).toEqual(texts);
});

test("a digest changes with the user's words, and not with what readers have learnt to tell", () => {
  const digest = (...events) => rowsPart("rows", 1, events).digest;
  const prompt = { kind: "prompt", text: "Go" };
  expect(digest({ ...prompt, via: "mid_turn" }, { kind: "read", path: "a" })).toBe(digest(prompt));
  expect(digest({ ...prompt, text: "Stop" })).not.toBe(digest(prompt));
});
