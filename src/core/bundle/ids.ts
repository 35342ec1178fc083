import { randomBytes } from "node:crypto";
import canonicalize from "canonicalize";
import { shortDigest } from "../../base/digest.ts";
import type { Bundle } from "./schema.ts";

/** SHA-256 over the RFC 8785 JSON of everything but the id itself. */
export function contentId(document: object): string {
  return shortDigest(canonicalize({ ...document, id: undefined }) ?? "");
}

/** Two clones that export the same session agree on its task without ever having met. */
export function taskIdOf(provider: string, sessionId: string, previousTask = ""): string {
  return shortDigest(`${provider}\n${sessionId}\n${previousTask}`);
}

export function randomTaskId(): string {
  return randomBytes(8).toString("hex");
}

/** Names a statement without repeating it. Only its start counts, since a long one loses its middle. */
export function statementDigest(text: string): string {
  return shortDigest(text.slice(0, 100));
}

/** Whether two handoffs say the same, whenever and why they were made. */
export function haveSameContent(a: Bundle, b: Bundle): boolean {
  const content = (bundle: Bundle): string =>
    contentId({
      ...bundle,
      created_at: undefined,
      trigger: undefined,
      task: { ...bundle.task, parent: undefined, closed_at: undefined },
    });
  return content(a) === content(b);
}
