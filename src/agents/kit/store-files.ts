import { createHash } from "node:crypto";
import { closeSync, constants, fstatSync, openSync, readSync, realpathSync } from "node:fs";
import { basename, dirname } from "node:path";
import { encodingOf } from "../../base/decode-document.ts";
import { HandoffError, messageOf } from "../../base/errors.ts";
import { asObject, type JsonObject, parseJson } from "../../base/json.ts";
import { MIB, RECORD_BYTES } from "../../base/limits.ts";
import { isWithin } from "../../base/paths.ts";
import type { EventOf } from "../../core/bundle/events.ts";

/** Opens a regular file for reading. Without `O_NONBLOCK`, a named pipe in its place would hang the command. */
export function openStoreFile(path: string): number {
  let file: number | undefined;
  try {
    file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    if (!fstatSync(file).isFile()) throw new Error("it is not a regular file");
    return file;
  } catch (cause) {
    if (file !== undefined) closeSync(file);
    throw new HandoffError("unreadable-store", `Cannot read ${path}: ${messageOf(cause)}.`, {
      hint: "Check that the file exists and that you may read it.",
      cause,
    });
  }
}

/** False for a path that is missing, or that a link or `..` leads out of the store. */
export function staysInStore(store: string, path: string): boolean {
  try {
    return isWithin(realpathSync.native(store), realpathSync.native(path));
  } catch {
    return false;
  }
}

export function readRange(file: number, start: number, length: number): Buffer {
  const buffer = Buffer.allocUnsafe(length);
  return buffer.subarray(0, readSync(file, buffer, 0, length, start));
}

/** A whole file that an agent wrote. One bad byte must not cost the rest, so it becomes U+FFFD. */
export function readText(file: number, size: number): string {
  const bytes = readRange(file, 0, size);
  return new TextDecoder(encodingOf(bytes)).decode(bytes).replace(/\r\n?/g, "\n");
}

export function withStoreFile<Result>(path: string, use: (file: number, size: number) => Result): Result {
  const file = openStoreFile(path);
  try {
    return use(file, fstatSync(file).size);
  } finally {
    closeSync(file);
  }
}

/** People also name one of the files that describe a session. It stands for the log, if that is where it belongs. */
export function logFor(path: string, sideEnding: RegExp, logEnding: string): string {
  const log = path.replace(sideEnding, logEnding);
  return staysInStore(dirname(path), log) ? log : path;
}

/** A small file beside a session, or undefined if it is missing, too large or outside the store. */
export function readSideFile(store: string, path: string): string | undefined {
  if (!staysInStore(store, path)) return undefined;
  try {
    return withStoreFile(path, (file, size) => (size > RECORD_BYTES ? undefined : readText(file, size)));
  } catch {
    return undefined;
  }
}

/** The fields of a JSON side file. One that cannot be read has none. */
export function readSideJson(store: string, path: string): JsonObject {
  return asObject(parseJson(readSideFile(store, path) ?? ""));
}

/** Describes a file as it is now, or its first `extent` bytes. Read no further than the extent that this returns. */
export function filePart(path: string, extent?: number): EventOf<"part"> {
  const length = withStoreFile(path, (_, size) => Math.min(size, extent ?? size));
  return {
    kind: "part",
    path,
    name: basename(path),
    extent: length,
    // A search reads many sessions, and asks for the digest of none.
    get digest() {
      return digestOf(path, length);
    },
  };
}

/** It covers the first and the last MiB: hashing gigabytes would cost more than the export. */
function digestOf(path: string, length: number): string {
  const head = Math.min(length, MIB);
  const tail = Math.min(length - head, MIB);
  return withStoreFile(path, (file) =>
    createHash("sha256")
      .update(readRange(file, 0, head))
      .update(readRange(file, length - tail, tail))
      .digest("hex")
      .slice(0, 16),
  );
}

/** For a session in which the reader knows no record. `reason` replaces that explanation with a better one. */
export function unsupportedFormat(label: string, path: string, reason = "it holds no known record"): HandoffError {
  return new HandoffError("unsupported-format", `Cannot read ${path} as a session of ${label}: ${reason}.`, {
    hint: "Choose another with `git handoff sessions`. If a newer client wrote this one, update git-handoff.",
  });
}
