import { createHash } from "node:crypto";

/** SHA-256, in hexadecimal. */
export function digestOf(content: string | Buffer): string {
  return createHash("sha256").update(content).digest("hex");
}

/** Stored ids and paths are made of this, so it can never change. */
export function shortDigest(text: string): string {
  return digestOf(text).slice(0, 16);
}
