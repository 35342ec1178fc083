import { asArray, asObject, asString, type JsonObject, parseJson } from "../../core/json.ts";

/** What a message in the user's role really is. */
export type UserText =
  | { kind: "words"; text: string; inReplyTo?: string | undefined }
  /** The client's stand-in for a click on "implement this plan", with the plan where it repeats it. */
  | { kind: "approval"; text: string; plan?: string };

const INJECTED_TAGS = `codex_delegation codex_internal_context environment_context goal_context heartbeat hook_prompt
  recommended_plugins skill subagent_notification turn_aborted user_action user_instructions user_shell_command`.split(
  /\s+/,
);
const PROJECT_INSTRUCTIONS = /^# AGENTS\.md instructions.*\n+<INSTRUCTIONS>/;
const APPROVAL = "Implement the plan.";
const APPROVAL_WITH_PLAN =
  /^(?:PLEASE IMPLEMENT THIS PLAN:|A previous agent produced the plan below to accomplish the user's task\..*)\n/;
const ANSWERS = /^<send_user_message_question_reply>(.*)<\/send_user_message_question_reply>$/s;
const REQUEST_HEADING = /^## My request(?: for Codex)?:/m;
/** Comments that the user wrote on a diff or a page come before the request, and are their words too. */
const COMMENTS_HEADING = /^# \w+ comments:/m;

/** The text parts of a message item. Images, skills and mentions have parts of their own. */
export function textOfContent(content: unknown): string {
  const parts = asArray(content).map(asObject);
  return parts
    .flatMap(({ type, text }) => (type === "text" || type === "Text" ? (asString(text) ?? []) : []))
    .join("\n");
}

/** The text of a `user_message` event or a `UserMessage` item. */
export function textOfUserRecord(payload: JsonObject): string {
  return asString(payload.message) ?? textOfContent(asObject(payload.item).content);
}

export function readUserText(message: string): UserText[] {
  const text = withoutEditorContext(withoutInjected(message.trim()));
  if (!text || PROJECT_INSTRUCTIONS.test(text)) return [];
  if (text === APPROVAL) return [{ kind: "approval", text }];

  const preamble = APPROVAL_WITH_PLAN.exec(text)?.[0];
  if (preamble) return [{ kind: "approval", text, plan: text.slice(preamble.length).trim() }];

  const answers = parseJson(ANSWERS.exec(text)?.[1] ?? "null");
  if (!answers) return [{ kind: "words", text }];
  return [answers].flat().flatMap((entry: unknown) => {
    const { answer, question } = asObject(entry);
    return typeof answer === "string" ? { kind: "words", text: answer, inReplyTo: asString(question) } : [];
  });
}

function withoutInjected(message: string): string {
  let text = message;
  for (;;) {
    const tag = /^<(\w+)[ >]/.exec(text)?.[1];
    const end = tag && INJECTED_TAGS.includes(tag) ? text.indexOf(`</${tag}>`) : -1;
    if (end === -1) return text;
    text = text.slice(text.indexOf(">", end) + 1).trimStart();
  }
}

/** Editors put open files and selections first, under a heading or in a tag. */
function withoutEditorContext(text: string): string {
  const heading = /^[#<]/.test(text) ? REQUEST_HEADING.exec(text) : null;
  if (!heading) return text;
  const comments = text.slice(0, heading.index).search(COMMENTS_HEADING);
  return text.slice(comments === -1 ? heading.index + heading[0].length : comments).trim();
}
