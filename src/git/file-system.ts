import { type RawPath, splitRecords } from "./raw-path.ts";
import type { Repository } from "./repository.ts";
import { askGit, git } from "./run.ts";
import { type Scratch, withEmptyIndex } from "./scratch.ts";
import { setVersions, type Versions } from "./trees.ts";

/** What git can read from a file in this clone. The rest it takes from the index alone. */
export interface Visible {
  executableBit: boolean;
  symlinks: boolean;
  letterCase: boolean;
  lineEnds: boolean;
}

export async function visibleInFiles(repository: Repository): Promise<Visible> {
  const args = ["config", "--type=bool-or-str", "--get-regexp", "^core\\.(filemode|symlinks|ignorecase|autocrlf)$"];
  const lines = (await askGit(repository, args))?.split("\n") ?? [];
  const setting = (name: string) => lines.findLast((line) => line.startsWith(`core.${name} `))?.split(" ")[1];
  return {
    executableBit: setting("filemode") !== "false",
    symlinks: setting("symlinks") !== "false",
    letterCase: setting("ignorecase") !== "true",
    lineEnds: (setting("autocrlf") ?? "false") === "false",
  };
}

/** The paths whose given version is text with CRLF in it, and whose line ends no attribute settles. */
export async function pathsWithCrlf(scratch: Scratch, versions: Versions): Promise<Set<RawPath>> {
  const index = withEmptyIndex(scratch);
  await setVersions(index, versions);
  const records = splitRecords(await git(index, ["ls-files", "-z", "--eol"]));
  return new Set(records.flatMap((record) => /^i\/(?:crlf|mixed) +w\/\S* +attr\/ *\t(.*)$/s.exec(record)?.[1] ?? []));
}
