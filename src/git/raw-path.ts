/**
 * A path as git has it, one character for each byte. File names need not be UTF-8, and one that was decoded could not
 * be handed back to git or to the file system.
 */
export type RawPath = string;

export function displayPath(path: RawPath): string {
  return Buffer.from(path, "latin1").toString();
}

/** For the functions of `node:fs`. */
export function fileAt(folder: string, path: RawPath): Buffer {
  return Buffer.concat([Buffer.from(`${folder}/`), Buffer.from(path, "latin1")]);
}

/** The folders that lead to a path, outermost first. */
export function foldersAbove(path: RawPath): RawPath[] {
  const names = path.split("/");
  return names.slice(1).map((_, index) => names.slice(0, index + 1).join("/"));
}

/** The records of `-z` output. */
export function splitRecords(output: Buffer): string[] {
  return output.toString("latin1").split("\0").slice(0, -1);
}

export function joinRecords(records: readonly string[]): Buffer {
  return Buffer.from(records.map((record) => `${record}\0`).join(""), "latin1");
}
