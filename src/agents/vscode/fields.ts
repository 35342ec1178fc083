import { asObject, isObject } from "../../base/json.ts";
import { heldOutput } from "../kit/sqlite/sessions.ts";

// A chat has to be held whole before its first event is known. Most of its bytes are attachments, rendered prompts and
// copies of files, so only these fields are kept. Nor can a change to any other key, such as `__proto__`, take effect.

/** `true` keeps a value whole, and a list holds the shape of its items. */
export type Shape = true | ((value: unknown) => unknown) | readonly [Shape] | { readonly [key: string]: Shape };

const ends: Shape = (value) => (typeof value === "string" ? heldOutput(value) : undefined);
const URI: Shape = { scheme: true, authority: true, path: true };
const MESSAGE: Shape = (value) => (isObject(value) ? value.value : value);

const PART: Shape = {
  kind: true,
  id: true,
  value: true,
  content: MESSAGE,
  name: true,
  uri: URI,
  baseUri: URI,
  isEdit: true,
  edits: [{ oldResource: URI, newResource: URI }],
  inlineReference: { ...URI, name: true, uri: URI },
  questions: [{ id: true, title: true, message: MESSAGE }],
  data: true,
  autoReply: true,
  toolId: true,
  source: { type: true },
  isConfirmed: true,
  subAgentInvocationId: true,
  invocationMessage: MESSAGE,
  resultError: true,
  resultDetails: { input: ends, isError: true, output: [{ value: ends }] },
  toolSpecificData: {
    kind: true,
    command: true,
    commandLine: { original: true, userEdited: true },
    cwd: URI,
    isBackground: true,
    didContinueInBackground: true,
    terminalCommandOutput: { text: ends, truncated: true },
    terminalCommandState: true,
    todoList: true,
    description: true,
    result: true,
  },
};

export const CHAT: Shape = {
  sessionId: true,
  customTitle: true,
  requests: [
    {
      timestamp: true,
      message: { text: true },
      confirmation: true,
      isSystemInitiated: true,
      isHidden: true,
      shouldBeRemovedOnSend: true,
      modelId: true,
      agent: { extensionVersion: true },
      response: [(part) => (asObject(part).kind === "thinking" ? { kind: "thinking" } : keep(PART, part))],
      modelState: true,
      isCanceled: true,
      result: {
        errorDetails: { message: true, isQuotaExceeded: true, isRateLimited: true },
        timings: true,
        metadata: { summary: { text: true }, summaries: [{ text: true }] },
      },
    },
  ],
};

export function keep(shape: Shape, value: unknown): unknown {
  if (shape === true) return value;
  if (typeof shape === "function") return shape(value);
  if (isList(shape)) return Array.isArray(value) ? value.map((item) => keep(shape[0], item)) : undefined;
  if (!isObject(value)) return undefined;
  return Object.fromEntries(
    Object.entries(shape).flatMap(([key, inner]) => (key in value ? [[key, keep(inner, value[key])]] : [])),
  );
}

/** The shape of the value under a key, if that is kept. */
export function shapeAt(shape: Shape | undefined, key: unknown): Shape | undefined {
  if (typeof shape !== "object") return undefined;
  if (isList(shape)) return Number.isInteger(key) ? shape[0] : undefined;
  return typeof key === "string" && Object.hasOwn(shape, key) ? shape[key] : undefined;
}

function isList(shape: Shape): shape is readonly [Shape] {
  return Array.isArray(shape);
}
