import { linkSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import type { Context } from "../base/context.ts";
import { checkDocumentSize, decodeDocument } from "../base/decode-document.ts";
import { HandoffError, reasonOf, systemCodeOf } from "../base/errors.ts";
import { removeFile, unlessGone } from "../base/files.ts";
import { quoteWords } from "../base/text.ts";
import { userConfigPath } from "./files.ts";

/** This user's age keys. No message may quote one. */
export interface Identity {
  /** As messages name it: a path, or the variable. */
  source: string;
  /** Null where the variable holds the keys themselves. */
  file: string | null;
  /** The first is the user's own. Others only open what was encrypted for them. */
  keys: [string, ...string[]];
}

const VARIABLE = "GIT_HANDOFF_IDENTITY";
const SECRET_KEY = /^AGE-SECRET-KEY-1[02-9AC-HJ-NP-Z]{58}$/;
const HAS_PASSPHRASE = /^(?:age-encryption\.org\/|-----BEGIN AGE ENCRYPTED)/;
export const RESTORE_IDENTITY =
  "Restore it from your backup. Or put it aside, and make a new key with `git handoff key`.";

/** Null if the user has none. One that cannot be used is a `no-key` error. */
export function readIdentity(context: Context): Identity | null {
  const given = context.env[VARIABLE] ?? "";
  if (/AGE-(?:SECRET-KEY|PLUGIN)-/i.test(given)) return { source: VARIABLE, file: null, keys: keysIn(given, VARIABLE) };
  const file = identityPath(context);
  const text = readPrivateFile(file, context.platform);
  return text === null ? null : { source: file, file, keys: keysIn(text, file) };
}

/** False if there is a file already, which stays as it is. */
export function createIdentity(context: Context, text: string): boolean {
  const file = identityPath(context);
  const draft = `${file}.${process.pid}.tmp`;
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    try {
      writeFileSync(draft, text, { mode: 0o600, flush: true });
      // Unlike a rename, this never replaces a key that another process has just made.
      linkSync(draft, file);
    } finally {
      removeFile(draft);
    }
    return true;
  } catch (cause) {
    if (systemCodeOf(cause) === "EEXIST" && unlessGone(() => statSync(file))) return false;
    throw new HandoffError("write-failed", `Cannot write ${file} (${reasonOf(cause)}).`, {
      hint: `Make its folder writable, or set ${VARIABLE} to another path.`,
      cause,
    });
  }
}

function identityPath(context: Context): string {
  const given = context.env[VARIABLE]?.trim();
  if (!given) return join(dirname(userConfigPath(context)), "identity");
  if (isAbsolute(given)) return resolve(given);
  // It may be a key that was pasted in part, so it is not shown.
  throw new HandoffError("no-key", `${VARIABLE} holds neither an age key nor an absolute path.`, {
    hint: "Set it to the whole content of an identity file, or to that file's absolute path.",
  });
}

function readPrivateFile(file: string, platform: string): string | null {
  let bytes: Buffer;
  try {
    const stats = unlessGone(() => statSync(file));
    if (!stats) return null;
    if (!stats.isFile()) throw unusable(`${file} is not a file.`);
    if (platform !== "win32" && stats.mode & 0o077) {
      throw new HandoffError("no-key", `Other users can read or change ${file}, so it is not used.`, {
        hint: `Run \`${quoteWords(["chmod", "600", file])}\`. If someone may have copied it, make a new key.`,
      });
    }
    checkDocumentSize(stats.size, file);
    bytes = readFileSync(file);
  } catch (cause) {
    if (cause instanceof HandoffError) throw cause;
    throw new HandoffError("no-key", `Cannot read ${file} (${reasonOf(cause)}).`, {
      hint: "Check that the file belongs to you.",
      cause,
    });
  }
  if (!HAS_PASSPHRASE.test(bytes.toString("latin1", 0, 40)))
    return decodeDocument(bytes, { name: file, code: "no-key" });
  throw new HandoffError("no-key", `${file} has a passphrase, which a hook could not ask for.`, {
    hint: `Put the output of \`age -d\` for that file in ${VARIABLE}, or save it with mode 600.`,
  });
}

function keysIn(text: string, source: string): Identity["keys"] {
  const [first, ...others] = text.split(/\r\n?|\n/).flatMap((line, index) => {
    const key = line.replace(/#.*/, "").trim().toUpperCase();
    if (key === "") return [];
    if (SECRET_KEY.test(key)) return [key];
    throw unusable(
      `${source}, line ${index + 1}: this is not a whole X25519 age key, which starts with AGE-SECRET-KEY-1.`,
    );
  });
  if (!first) throw unusable(`${source} holds no key.`);
  return [first, ...others];
}

function unusable(message: string): HandoffError {
  return new HandoffError("no-key", message, { hint: RESTORE_IDENTITY });
}
