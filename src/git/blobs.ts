import { git, gitText } from "./run.ts";
import type { GitPlace } from "./spawn.ts";

export async function objectSizes(place: GitPlace, ids: string[]): Promise<Map<string, number>> {
  if (ids.length === 0) return new Map();
  const sizes = await gitText(place, ["cat-file", "--batch-check=%(objectsize)"], { input: `${ids.join("\n")}\n` });
  return new Map(sizes.split("\n").map((size, index) => [ids[index] ?? "", Number(size) || 0]));
}

export async function blobContents(place: GitPlace, ids: string[]): Promise<Map<string, Buffer>> {
  const contents = new Map<string, Buffer>();
  if (ids.length === 0) return contents;
  const output = await git(place, ["cat-file", "--batch=%(objectsize)"], { input: `${ids.join("\n")}\n` });
  let position = 0;
  for (const id of ids) {
    const start = output.indexOf("\n", position) + 1;
    const end = start + Number(output.toString("latin1", position, start));
    contents.set(id, output.subarray(start, end));
    position = end + 1;
  }
  return contents;
}
