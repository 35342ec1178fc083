import { HandoffError } from "../../base/errors.ts";
import { parseJson } from "../../base/json.ts";
import { KIB, MIB, RECORD_BYTES } from "../../base/limits.ts";
import { readChunks, toUtf8 } from "./lines.ts";
import { readText, withStoreFile } from "./store-files.ts";

const OPENING_BYTES = 64 * KIB;

/** Enough of a file's start to tell whose it is, before the cost of parsing it. */
export function openingText(path: string): string {
  const [start] = toUtf8(readChunks(path, { extent: OPENING_BYTES }));
  return start?.toString() ?? "";
}

/** A session that is one JSON document, or undefined if the file is not JSON. Throws `too-large`. */
export function readJsonDocument(path: string): unknown {
  return withStoreFile(path, (file, size) => {
    if (size > RECORD_BYTES) throw sessionTooLarge(path, "one JSON document", RECORD_BYTES);
    return parseJson(readText(file, size));
  });
}

export function sessionTooLarge(path: string, subject: string, limit: number): HandoffError {
  return new HandoffError(
    "too-large",
    `${path} is too large to read: the limit for ${subject} is ${limit / MIB} MiB.`,
    {
      hint: "Ask the agent to sum the work up in a file, and pass that to `git handoff export --no-session --summary`.",
    },
  );
}
