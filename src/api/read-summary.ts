import { createReadStream } from "node:fs";
import { resolve } from "node:path";
import type { Context } from "../core/context.ts";
import { checkDocumentSize, decodeDocument } from "../core/decode-document.ts";
import { HandoffError, messageOf, systemCodeOf } from "../core/errors.ts";
import type { HostStatements } from "../core/summary/statements.ts";

/** A host's summary in YAML, JSON or Markdown. The path `-` reads `stdin`, which is the process's own by default. */
export async function readSummary(
  context: Context,
  path: string,
  stdin?: AsyncIterable<Uint8Array>,
): Promise<HostStatements> {
  const name = path === "-" ? "standard input" : path;
  const stream = path === "-" ? (stdin ?? process.stdin) : createReadStream(resolve(context.cwd, path));
  const text = decodeDocument(await readBounded(stream, name), { name, code: "invalid-summary" });
  const { parseSummary } = await import("../core/summary/parse.ts");
  return parseSummary(text, name);
}

async function readBounded(stream: AsyncIterable<Uint8Array>, name: string): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  try {
    for await (const chunk of stream) {
      size += chunk.length;
      checkDocumentSize(size, name);
      chunks.push(chunk);
    }
  } catch (cause) {
    if (cause instanceof HandoffError) throw cause;
    const reason = REASONS[systemCodeOf(cause) ?? ""] ?? messageOf(cause);
    throw new HandoffError("invalid-summary", `Cannot read the summary ${name}: ${reason}.`, {
      hint: "Give --summary a YAML, JSON or Markdown file, or - for standard input.",
      cause,
    });
  }
  return Buffer.concat(chunks);
}

const REASONS: Readonly<Record<string, string>> = {
  ENOENT: "there is no such file",
  EISDIR: "it is a folder",
  EACCES: "permission was denied",
};
