import type { Random } from "./random.ts";
import type { Action, Recorder, SessionFacts, Step, Turn } from "./work.ts";

interface ToolUse {
  name: string;
  input: object;
  result: { content: string; is_error?: boolean };
  details: object | string;
}

/** Writes records as Claude Code 2.1 does, with its keys in its order. */
export class ClaudeRecorder implements Recorder {
  readonly path: string;
  readonly #random: Random;
  readonly #session: SessionFacts;
  #lines: string[] = [];
  #parent: string | null = null;
  #time: number;

  constructor(random: Random, session: SessionFacts) {
    this.path = `.claude/projects/${session.cwd.replace(/[^A-Za-z0-9]/g, "-")}/${session.id}.jsonl`;
    this.#random = random;
    this.#session = session;
    this.#time = session.start;
  }

  get now(): Date {
    return new Date(this.#time);
  }

  turn({ prompt, steps, answer }: Turn): string {
    this.#lines = [];
    this.#snapshot();
    this.#add({ type: "user", message: { role: "user", content: prompt } });
    for (const step of steps) this.#step(step);
    this.#add(this.#reply({ type: "text", text: answer }));
    this.#add({ type: "system", subtype: "stop_hook_summary", hookCount: 1, hookErrors: [], level: "suggestion" });
    if (this.#random.chance(50)) this.#add({ type: "system", subtype: "turn_duration", durationMs: 61_000 });
    return `${this.#lines.join("\n")}\n`;
  }

  #step({ reasoning, remark, action }: Step): void {
    const random = this.#random;
    if (reasoning) {
      const signature = Buffer.from(reasoning.padEnd(700)).toString("base64");
      this.#add(this.#reply({ type: "thinking", thinking: reasoning, signature }));
    }
    if (remark) this.#add(this.#reply({ type: "text", text: remark }));
    const { id, call, result, details } = this.#exchange(action);
    const caller = this.#add(call);
    for (const data of this.#progressOf(action)) {
      this.#add({ type: "progress", data, toolUseID: `progress_${random.hex(24)}`, parentToolUseID: id });
    }
    this.#add(result, { toolUseResult: details, sourceToolAssistantUUID: caller });
    if (action.kind === "edit" && random.chance(32)) this.#snapshot();
  }

  #exchange(action: Action): { id: string; call: object; result: object; details: ToolUse["details"] } {
    const id = `toolu_${this.#random.hex(24)}`;
    const { name, input, result, details } = toolUseOf(action, this.#session.cwd);
    const message = { role: "user", content: [{ tool_use_id: id, type: "tool_result", ...result }] };
    return { id, call: this.#reply({ type: "tool_use", id, name, input }), result: { type: "user", message }, details };
  }

  *#progressOf(action: Action): Generator<object> {
    if (this.#random.chance(45)) yield { type: "hook_progress", hookEvent: "PreToolUse", command: "./scripts/hook.sh" };
    if (action.kind === "shell") {
      const output = action.output.slice(0, 140);
      for (let second = this.#random.below(6); second > 0; second--) {
        yield { type: "bash_progress", output, fullOutput: output, elapsedTimeSeconds: second, totalLines: 3 };
      }
    }
    if (action.kind !== "delegate") return;
    for (const { call, result, details } of action.actions.map((each) => this.#exchange(each))) {
      for (const record of [call, { ...result, toolUseResult: details }]) {
        const message = { type: undefined, ...record, ...this.#stamp() };
        yield { message, normalizedMessages: [], type: "agent_progress", prompt: action.task, agentId: "a102bdd" };
      }
    }
  }

  #reply(block: object): object {
    const random = this.#random;
    const usage = {
      input_tokens: random.below(10),
      cache_creation_input_tokens: random.below(9000),
      cache_read_input_tokens: random.below(150_000),
      cache_creation: { ephemeral_5m_input_tokens: random.below(9000), ephemeral_1h_input_tokens: 0 },
      output_tokens: random.below(900),
      service_tier: "standard",
    };
    const head = { model: "claude-opus-4-5", id: `msg_${random.hex(24)}`, type: "message", role: "assistant" };
    const message = { ...head, content: [block], stop_reason: null, stop_sequence: null, usage };
    return { message, requestId: `req_${random.hex(24)}`, type: "assistant" };
  }

  #snapshot(): void {
    const { uuid: messageId, timestamp } = this.#stamp();
    const snapshot = { messageId, trackedFileBackups: {}, timestamp };
    this.#lines.push(JSON.stringify({ type: "file-history-snapshot", messageId, snapshot, isSnapshotUpdate: false }));
  }

  #stamp(): { uuid: string; timestamp: string } {
    this.#time += this.#random.size(2000);
    return { uuid: this.#random.uuid(), timestamp: new Date(this.#time).toISOString() };
  }

  #add(body: object, end: object = {}): string {
    const { id: sessionId, cwd } = this.#session;
    const place = { parentUuid: this.#parent, isSidechain: false, userType: "external", cwd, sessionId };
    const client = { version: "2.1.42", gitBranch: "discounts", slug: "calm-rolling-otter" };
    const stamp = this.#stamp();
    this.#lines.push(JSON.stringify(Object.assign(place, client, body, stamp, end)));
    this.#parent = stamp.uuid;
    return stamp.uuid;
  }
}

function toolUseOf(action: Action, cwd: string): ToolUse {
  const use = (name: string, input: object, content: string, details: object): ToolUse => ({
    name,
    input,
    result: { content },
    details,
  });
  switch (action.kind) {
    case "shell": {
      const { command, output, exitCode } = action;
      const content = exitCode ? `Exit code ${exitCode}\n${output}` : output;
      const details = exitCode ? `Error: ${content}` : { stdout: output, stderr: "", interrupted: false };
      const input = { command, description: "Run a command" };
      return { name: "Bash", input, result: { content, is_error: exitCode !== 0 }, details };
    }
    case "read": {
      const file = { filePath: `${cwd}/${action.path}`, content: action.content, startLine: 1 };
      const numbered = action.content.split("\n").map((line, index) => `${String(index + 1).padStart(6)}→${line}`);
      return use("Read", { file_path: file.filePath }, numbered.join("\n"), { type: "text", file });
    }
    case "search":
      return use("Grep", { pattern: action.pattern }, action.matches, { mode: "content", content: action.matches });
    case "edit": {
      const { before: oldString, after: newString, original: originalFile } = action;
      const filePath = `${cwd}/${action.path}`;
      const structuredPatch = [{ oldStart: 1, newStart: 1, lines: `${oldString}\n${newString}`.split("\n") }];
      const input = { replace_all: false, file_path: filePath, old_string: oldString, new_string: newString };
      const details = { filePath, oldString, newString, originalFile, structuredPatch, userModified: false };
      return use("Edit", input, `The file ${filePath} has been updated.`, details);
    }
    case "plan": {
      const todos = action.steps.map((content) => ({ content, status: "pending", activeForm: content }));
      return use("TodoWrite", { todos }, "The list has been updated.", { oldTodos: [], newTodos: todos });
    }
    case "delegate": {
      const content = [{ type: "text", text: action.report }];
      const details = { status: "completed", prompt: action.task, agentId: "a102bdd", content };
      return use("Task", { subagent_type: "Explore", prompt: action.task }, action.report, details);
    }
  }
}
