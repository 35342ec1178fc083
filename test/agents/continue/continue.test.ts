import { expect } from "vitest";
import { agent } from "../../../src/agents/continue/agent.ts";
import { test } from "../../support/sandbox.ts";
import { listed, put, SHOP, story } from "../../support/session-logs.ts";

const user = (content, editorState = content) => ({ message: { role: "user", content }, editorState });
const call = (name, parsedArgs, status, content, toolCallId = "c") => ({
  message: { role: "assistant", content: "" },
  toolCallStates: [{ toolCallId, toolCall: { function: { name } }, parsedArgs, status, output: [{ content }] }],
});

function told(sandbox, ...history) {
  const session = { sessionId: "a", title: "New Session", workspaceDirectory: `file://${SHOP}`, history };
  put(sandbox, ".continue/sessions/a.json", JSON.stringify(session, null, 2));
  return story(sandbox, agent);
}

test("only a command that complained has an exit code", async ({ sandbox }) => {
  expect(
    await told(
      sandbox,
      call("Bash", { command: "make" }, "errored", "Error executing tool Bash: Error (exit code 2): no rule"),
      call("Bash", { command: "cat log" }, "done", "Error (exit code 2): no rule", "shell-1"),
      call("Bash", { command: "rm a" }, "canceled", "Permission denied by user"),
      call("Edit", { file_path: "a" }, "calling", ""),
    ),
  ).toEqual(["$ make", "exit 2", "! cat log", "exit null", "$ rm a", "refused", "failed to edit a"]);
});

test("the extension's selected code and templates are not the user's words", async ({ sandbox }) => {
  const content = [
    { type: "prompt-block", attrs: { item: { name: "review", content: "Never use any." } } },
    { type: "code-block", attrs: { item: { content: "let a;" } } },
    {
      type: "paragraph",
      content: [
        { type: "text", text: "Fix " },
        { type: "mention", attrs: { label: "cart.js" } },
      ],
    },
  ];
  const sent = user("Never use any.\n```\nlet a;\n```\nFix cart.js", { type: "doc", content });
  expect(await told(sandbox, sent)).toEqual(["user: /review\nFix @cart.js"]);
  expect((await listed(sandbox, agent)).sessions).toMatchObject([{ cwd: SHOP, title: "/review\nFix @cart.js" }]);
});

test("a compaction's summary is no reply, and the client's nudge after it no prompt", async ({ sandbox }) => {
  const summary = { message: { role: "assistant", content: "So far." }, conversationSummary: "So far." };
  expect(await told(sandbox, summary, user("continue"))).toEqual([
    expect.stringMatching(/^note: .*deleted the start/),
    "compaction",
    "compaction-summary: So far.",
  ]);
});

test("the prompts behind the CLI's commands are not the user's words", async ({ sandbox }) => {
  const rule = "Review the code. Never approve a change without tests.";
  put(sandbox, ".continue/rules/review.md", `---\ninvokable: true\n---\n\n${rule}\n`);
  const sent = [
    `${rule} src/cart.js`,
    "Please analyze this repository and create a comprehensive AGENTS.md file, along with more.",
    'Load the skill using the **Skills** tool and then set the **skill_name** parameter to "deploy".',
  ];
  const lines = await told(sandbox, ...sent.map((text) => user(text)));
  expect(lines.filter((line) => line.startsWith("user"))).toEqual([
    "user: /review src/cart.js",
    "user: /init",
    "user: /skill-deploy",
  ]);
});
