export const KIB = 1024;
export const MIB = 1024 * KIB;

export const BUNDLE_BYTES = { least: 4 * KIB, default: 32 * KIB, most: MIB } as const;
export const BRIEF_BYTES = 16 * KIB;
export const RECORD_BYTES = 32 * MIB;
/** Linux's limit. A record can hold a longer one, and each of its folders would cost a call and a stack frame. */
export const LONGEST_PATH = 4096;
export const SCANNED_FILES = 50_000;
/**
 * For a bundle, summary or config that is being read. Its `parts` (values, signs and line ends) and its collections
 * decide the cost of that, and the fullest bundle stays below both limits.
 */
export const DOCUMENT = { bytes: MIB, depth: 64, parts: 250_000, collections: 50_000 } as const;
export const CARRIED_BYTES = { file: 10 * MIB, total: 50 * MIB } as const;
/** A larger file is compared as a binary one: git takes some 50 bytes of memory for each line, however short. */
export const TEXT_DIFF_BYTES = 2 * MIB;

/** All of a stream's bytes, or null as soon as they are more than `maxBytes`. */
export async function collectWithin(
  stream: AsyncIterable<Uint8Array> | null,
  maxBytes: number,
): Promise<Buffer | null> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream ?? []) {
    size += chunk.length;
    if (size > maxBytes) return null;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
