import { asArray, asObject, type JsonObject } from "../../base/json.ts";

/** The texts of a message's content, be that a string or a list of parts. Reasoning and other parts are left out. */
export function visibleTexts(content: unknown): string[] {
  return (Array.isArray(content) ? asArray(content) : [content]).flatMap((item) => {
    if (typeof item === "string") return item;
    const { text, thought, type = "text" } = asObject(item);
    return typeof text === "string" && type === "text" && !thought ? text : [];
  });
}

export function visibleText(content: unknown, separator = "\n"): string {
  return visibleTexts(content).join(separator).trim();
}

/** The parts of a message's content that have this `type`. */
export function blocksOfType(content: unknown, type: string): JsonObject[] {
  return asArray(content)
    .map(asObject)
    .filter((block) => block.type === type);
}

/** A text less the `<tag>` blocks that a client put before or after it. A tag within the user's own words stays. */
export function withoutBlocks(text: string, tag: string): string {
  const [opening, closing] = [`<${tag}>`, `</${tag}>`];
  let rest = text.trim();
  while (rest.startsWith(opening)) {
    const end = rest.indexOf(closing);
    rest = end === -1 ? "" : rest.slice(end + closing.length).trimStart();
  }
  while (rest.endsWith(closing)) {
    const start = rest.lastIndexOf(`\n${opening}`);
    if (start === -1) break;
    rest = rest.slice(0, start).trimEnd();
  }
  return rest;
}

/** What stands between the first `opening` and the last `closing`. */
export function textBetween(text: string, opening: string, closing: string): string | undefined {
  const start = text.indexOf(opening);
  const end = text.lastIndexOf(closing);
  return start === -1 || end < start + opening.length ? undefined : text.slice(start + opening.length, end).trim();
}

// Some models and gateways put reasoning into the text of a reply, where no client marks it as such.

const OPENING = /^\s*<(think|thinking|thought)>/;
/** What is left when the server's template has supplied the opening tag. */
const BARE_CLOSING = /^<\/think>\s*$/m;

/** An agent's message, less the reasoning that opens it. A tag later in the text is what the agent talks about. */
export function withoutReasoning(message: string): string {
  let rest = message;
  for (let opening = OPENING.exec(rest); opening; opening = OPENING.exec(rest)) {
    const closing = `</${opening[1]}>`;
    const end = rest.indexOf(closing);
    rest = end === -1 ? "" : rest.slice(end + closing.length);
  }
  const end = rest.includes("</think>") ? BARE_CLOSING.exec(rest) : null;
  const isQuoted = end && /<think>|```/.test(rest.slice(0, end.index));
  return (end && !isQuoted ? rest.slice(end.index + end[0].length) : rest).trim();
}

const ATTACHMENTS = "--- Content from referenced files ---";

/** A prompt of Gemini CLI or Qwen Code, less the files that the client appended for each `@path` in it. */
export function typedText(prompt: string): string {
  const end = prompt.indexOf(`\n${ATTACHMENTS}`);
  return (end === -1 ? prompt : prompt.slice(0, end)).trim();
}

const ENTITIES: Readonly<Record<string, string>> = { "&lt;": "<", "&gt;": ">", "&amp;": "&", "&quot;": '"' };

/** A text that a client escaped in order to put it between tags. */
export function unescaped(text: string): string {
  return text.replace(/&(?:lt|gt|amp|quot);/g, (entity) => ENTITIES[entity] ?? entity);
}
