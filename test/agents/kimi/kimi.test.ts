import { expect } from "vitest";
import { agent } from "../../../src/agents/kimi/agent.ts";
import { test } from "../../support/sandbox.ts";
import { eventsIn, listed, put, SHOP, story } from "../../support/session-logs.ts";

const message = (origin, ...texts) => ({
  type: "context.append_message",
  message: { role: "user", origin, content: texts.map((text) => ({ type: "text", text })) },
});
const user = (text, rest) => message({ kind: "user", ...rest }, text);
const call = (name, args, output, isError, display) =>
  [
    { type: "tool.call", toolCallId: "c", name, args, display },
    { type: "tool.result", toolCallId: "c", result: { output, isError } },
  ].map((event) => ({ type: "context.append_loop_event", event }));

function told(sandbox, ...records) {
  const header = { type: "metadata", protocol_version: "1.5" };
  put(sandbox, ".kimi-code/sessions/wd_shop_0/session_a/agents/main/wire.jsonl", [header, ...records.flat()]);
  return story(sandbox, agent);
}

test("an undo takes back whole turns, and a message in mid-turn starts none", async ({ sandbox }) => {
  const undo = (count) => ({ type: "context.undo", count });
  const ran = call("Bash", { command: "make" }, "");
  expect(await told(sandbox, user("A"), user("B"), ran, user("b", { inTurn: true }), undo(1), user("C"))).toEqual([
    "user: A",
    "user: C",
  ]);
  expect(await told(sandbox, user("A"), user("B"), undo(1), user("C"), undo(2), user("D"))).toEqual(["user: D"]);
});

test("skills, reminders and the user's own commands are not prompts", async ({ sandbox }) => {
  expect(
    await told(
      sandbox,
      message({ kind: "user", skillActivations: [{ skillName: "ship" }] }, "Never skip the tests.", "Ship it."),
      message({ kind: "system_trigger", name: "goal_continuation" }, "Go on."),
      message({ kind: "shell_command", phase: "input" }, "<bash-input>\na &amp;&amp; b\n</bash-input>"),
      message({ kind: "shell_command", phase: "output", isError: true }, "<bash-stderr>no</bash-stderr>"),
      { type: "hologram.shown" },
    ),
  ).toEqual(["user: Ship it.", "! a && b", "exit null", "unreadable"]);
});

test("a command that was refused, stopped or left running has no exit code", async ({ sandbox }) => {
  const refusal = 'Tool "Bash" was not run because the user rejected the approval request. Reason: Keep it.';
  expect(
    await told(
      sandbox,
      call("Bash", { command: "rm a" }, refusal, true),
      call("Bash", { command: "npm test" }, "Command killed by timeout (60s)", true),
      call("Bash", { command: "npm test" }, "task_id: t\nstatus: running\nautomatic_notification: true\n"),
    ),
  ).toEqual([
    ...["$ rm a", "refused", "user (refusal to rm a): Keep it."],
    ...["$ npm test", "interrupted", "$ npm test", "exit null"],
  ]);
});

test("a plan is approved only by the user", async ({ sandbox }) => {
  const left = (heading) => call("ExitPlanMode", {}, `Exited plan mode. \n\n${heading}\nP`, false, { plan: "P" });
  const plans = [left("## Approved Plan:"), left("## Plan (auto-approved, not user-reviewed):")];
  expect(await told(sandbox, ...plans)).toEqual(["approved: P", "proposed: P"]);
});

test("a subagent reports to its session, and its own log names that session", async ({ sandbox }) => {
  const { session_id } = sandbox.plant("kimi/compact");
  const [main] = (await listed(sandbox, agent)).sessions;
  expect(await eventsIn(sandbox, agent, main)).toContainEqual(
    expect.objectContaining({ kind: "report", task: "List the codes", text: "I wrote CODES.md." }),
  );
  const session = await (await agent.reader()).openFile(sandbox.context(), main.path.replace("main", "agent-0"));
  expect(session).toMatchObject({ subagentOf: session_id, cwd: SHOP, title: null });
});
