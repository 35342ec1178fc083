import { promises as fs } from "node:fs";
import { resolve } from "node:path";
import { decodeDocument } from "../../base/decode-document.ts";
import { HandoffError, reasonOf } from "../../base/errors.ts";
import { DOCUMENT } from "../../base/limits.ts";
import type { Handoff } from "../../core/bundle/handoff.ts";
import { readHandoffText } from "../../core/bundle/read-handoff.ts";

/** UTF-16 doubles a bundle, and CRLF adds to that. The text itself is held to its limit once decoded. */
const FILE_BYTES = 3 * DOCUMENT.bytes;

export function looksLikeFile(selector: string): boolean {
  return /\.(?:ya?ml|json)$/i.test(selector);
}

/** Null if there is no such file: a branch may have a name like this too. */
export async function readHandoffFile(cwd: string, name: string): Promise<{ handoff: Handoff; file: string } | null> {
  const file = resolve(cwd, name);
  const stats = await fs.stat(file).catch(() => null);
  if (!stats?.isFile()) return null;
  if (stats.size > FILE_BYTES) {
    throw new HandoffError("too-large", `${name} is larger than the 1 MiB that a bundle may be.`, {
      hint: "Check that it is a file made by `git handoff export --output`.",
    });
  }
  const bytes = await fs.readFile(file).catch((cause: unknown) => {
    const message = `Cannot read ${name} (${reasonOf(cause)}).`;
    throw new HandoffError("read-failed", message, { hint: "Check the file's permissions.", cause });
  });
  return { handoff: await readHandoffText(decodeDocument(bytes, { name, code: "invalid-bundle" }), name), file };
}
