import { asObject, isObject, type JsonObject, parseJson } from "../../base/json.ts";
import { openingText, readJsonDocument } from "./json-document.ts";

/**
 * The fields that a JSON document has before its long list, at the cost of a look at its start. Undefined, at the same
 * cost, for a file that does not open with `marker`, a key of this kind of document.
 */
export function documentHeader(path: string, marker: string, list: string): JsonObject | undefined {
  const opening = openingText(path);
  if (!opening.includes(`"${marker}"`)) return undefined;
  const end = opening.search(new RegExp(String.raw`,\s*"${list}"\s*:\s*\[`));
  const header = end === -1 ? undefined : parseJson(`${opening.slice(0, end)}}`);
  if (isObject(header) && marker in header) return header;
  const whole = asObject(readJsonDocument(path));
  return Array.isArray(whole[list]) ? whole : undefined;
}
