import type { Random } from "./random.ts";
import type { Action, Recorder, SessionFacts, Step, Turn } from "./work.ts";

/** Writes records as Codex 0.177 does by default: paginated, with tools called from scripts. */
export class CodexRecorder implements Recorder {
  readonly path: string;
  readonly #random: Random;
  readonly #session: SessionFacts;
  #lines: string[] = [];
  #ordinal = 0;
  #turnId = "";
  #time: number;

  constructor(random: Random, session: SessionFacts) {
    const { id, cwd, start } = session;
    const timestamp = new Date(start).toISOString();
    const [day, second] = [timestamp.slice(0, 10).replaceAll("-", "/"), timestamp.slice(0, 19).replaceAll(":", "-")];
    this.path = `.codex/sessions/${day}/rollout-${second}-${id}.jsonl`;
    this.#random = random;
    this.#session = session;
    this.#time = start;
    const client = { originator: "codex-tui", cli_version: "0.177.3", source: "cli" };
    const base_instructions = { text: "You are a coding agent. Work with care.\n".repeat(450) };
    this.#add("session_meta", { id, timestamp, cwd, ...client, base_instructions, history_mode: "paginated" });
  }

  get now(): Date {
    return new Date(this.#time);
  }

  turn({ prompt, steps, answer }: Turn): string {
    const turn_id = this.#random.uuid();
    this.#turnId = turn_id;
    this.#add("event_msg", { type: "task_started", turn_id, model_context_window: 258_400 });
    this.#add("turn_context", { turn_id, cwd: this.#session.cwd, approval_policy: "on-request", model: "gpt-5.5" });
    this.#response("message", { role: "user", content: [{ type: "input_text", text: prompt }] });
    this.#item("UserMessage", { content: [{ type: "text", text: prompt, text_elements: [] }] });
    for (const step of steps) this.#step(step);
    this.#say(answer, "final_answer");
    this.#add("event_msg", { type: "task_complete", turn_id, last_agent_message: answer });
    return `${this.#lines.splice(0).join("\n")}\n`;
  }

  #step({ reasoning, remark, action }: Step): void {
    if (reasoning) {
      const encrypted_content = Buffer.from(reasoning.padEnd(700)).toString("base64");
      this.#item("Reasoning", { summary_text: [reasoning], raw_content: [] });
      this.#response("reasoning", { summary: [{ type: "summary_text", text: reasoning }], encrypted_content });
    }
    if (remark) this.#say(remark, "commentary");
    this.#act(action);
  }

  #act(action: Action): void {
    if (action.kind === "shell") this.#run(action.command, action.output, action.exitCode);
    if (action.kind === "search") this.#run(`rg -n ${action.pattern} src`, action.matches, 0);
    if (action.kind === "read") this.#run(`sed -n '1,${action.content.length}p' ${action.path}`, action.content, 0);
    if (action.kind === "delegate") for (const each of action.actions) this.#act(each);
    if (action.kind === "plan") {
      this.#script("update_plan", { plan: action.steps.map((step) => ({ step, status: "pending" })) }, "{}");
    }
    if (action.kind === "edit") {
      const diff = `@@\n${action.before.replace(/^/gm, "-")}\n${action.after.replace(/^/gm, "+")}`;
      const changes = { [`${this.#session.cwd}/${action.path}`]: { type: "update", unified_diff: diff } };
      const stdout = `Success. Updated the following files:\nM ${action.path}\n`;
      const patch = `*** Begin Patch\n*** Update File: ${action.path}\n${diff}\n*** End Patch`;
      this.#script("apply_patch", patch, stdout, () =>
        this.#item("FileChange", { changes, status: "completed", stdout }),
      );
    }
  }

  #run(cmd: string, output: string, exitCode: number): void {
    const { cwd } = this.#session;
    this.#script("exec_command", { cmd, workdir: cwd, yield_time_ms: 30_000 }, output, () =>
      this.#item("CommandExecution", {
        process_id: String(this.#random.below(99_999)),
        command: ["/bin/bash", "-lc", cmd],
        cwd: `file://${cwd}`,
        parsed_cmd: [{ type: "unknown", cmd }],
        source: "unified_exec_startup",
        status: exitCode ? "failed" : "completed",
        aggregated_output: output,
        exit_code: exitCode,
        duration: { secs: 0, nanos: this.#random.below(1e9) },
      }),
    );
  }

  #script(tool: string, argument: object | string, printed: string, recordEffect?: () => void): void {
    const call_id = `call_${this.#random.hex(24)}`;
    const input = `text(await tools.${tool}(${JSON.stringify(argument)}));`;
    const usage = this.#usage();
    const ids = { thread_id: this.#session.id, turn_id: this.#turnId, response_id: `resp_${this.#random.hex(48)}` };
    this.#response("custom_tool_call", { status: "completed", call_id, name: "exec", input });
    this.#add("token_usage_record", { ...ids, usage, turn_token_usage: usage, thread_token_usage: usage });
    recordEffect?.();
    const parts = ["Script completed\nWall time 0.4 seconds\nOutput:\n", printed];
    this.#response("custom_tool_call_output", { call_id, output: parts.map((text) => ({ type: "input_text", text })) });
    const window = { used_percent: this.#random.below(90), window_minutes: 300, resets_at: 1_798_201_326 };
    const info = { total_token_usage: usage, last_token_usage: usage, model_context_window: 258_400 };
    const rate_limits = { limit_id: "codex", primary: window, secondary: window, rate_limit_reached_type: null };
    this.#add("event_msg", { type: "token_count", info, rate_limits });
  }

  #usage(): object {
    const [input_tokens, output_tokens] = [this.#random.below(200_000), this.#random.below(900)];
    const others = { cached_input_tokens: 0, cache_write_input_tokens: 0, reasoning_output_tokens: 20 };
    return { input_tokens, output_tokens, ...others, total_tokens: input_tokens + output_tokens };
  }

  #say(text: string, phase: string): void {
    this.#item("AgentMessage", { content: [{ type: "Text", text }], phase });
    this.#response("message", { role: "assistant", content: [{ type: "output_text", text }], phase });
  }

  #item(type: string, fields: object): void {
    const item = { type, id: `item-${this.#random.uuid()}`, ...fields };
    const ids = { thread_id: this.#session.id, turn_id: this.#turnId };
    const times = { started_at_ms: this.#time + 1, completed_at_ms: this.#time + 1 };
    this.#add("event_msg", { type: "item_completed", ...ids, item, ...times });
  }

  #response(type: string, fields: object): void {
    const passedOn = { internal_chat_message_metadata_passthrough: { turn_id: this.#turnId } };
    const metadata = { history_sequence: this.#ordinal, sampled_through_sequence: 0, client_authored: false };
    this.#add("response_item", { type, id: `id_${this.#random.hex(32)}`, ...fields, ...passedOn }, metadata);
  }

  #add(type: string, payload: object, metadata?: object): void {
    this.#time += 1 + this.#random.size(1000);
    const timestamp = new Date(this.#time).toISOString();
    this.#lines.push(JSON.stringify({ timestamp, ordinal: this.#ordinal++, type, payload, metadata }));
  }
}
