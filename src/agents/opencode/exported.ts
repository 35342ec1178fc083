import { basename } from "node:path";
import { asArray, asObject, asString, isObject, type JsonObject } from "../../base/json.ts";
import { openingText, readJsonDocument } from "../kit/json-document.ts";
import type { History, StoredSession } from "./history.ts";
import { storedSession } from "./json-files.ts";
import { readMessageV1, readMessageV2 } from "./messages.ts";

// `opencode export` writes `{info, messages}`. In version 1 a message is `{info, parts}`, and in version 2 its own row.

export interface Exported {
  stored: StoredSession & { parentId: string | undefined };
  history: History;
}

/** Undefined for any other file. */
export function readExported(path: string): Exported | undefined {
  if (!/^\s*\{\s*"info"\s*:\s*\{.*"id"\s*:\s*"ses_/s.test(openingText(path))) return undefined;
  const { info, messages } = asObject(readJsonDocument(path));
  const id = asString(asObject(info).id);
  if (!id || !Array.isArray(messages)) return undefined;
  const history: History = {
    name: basename(path),
    // Each subagent's session is exported by itself.
    children: () => [],
    messages: (session) =>
      messages.map(asObject).map((message) => {
        const type = asString(message.type);
        if (type) return readMessageV2(session, asString(message.id) ?? "", type, message);
        const row = rowOf(message.info);
        return readMessageV1(session, row.id, row.data, asArray(message.parts).map(rowOf));
      }),
  };
  return { stored: storedSession(id, asObject(info)), history };
}

function rowOf(value: unknown): { id: string; data: JsonObject | undefined } {
  return { id: asString(asObject(value).id) ?? "", data: isObject(value) ? value : undefined };
}
