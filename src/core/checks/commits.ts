import { analyzeCommand } from "./analyze.ts";
import { plainLines } from "./output/lines.ts";

/** git's report, as in `[main (root-commit) 1a2b3c4] Subject`. The words in it are translated, so any will do. */
const COMMIT_LINE = /^\[[^\s[\]]+(?: [^\s[\]]+){0,4} ([0-9a-f]{7,64})\] (.*)$/;

/** The commits that a command made, oldest first, with their ids as short as git printed them. */
export function readCommits(command: string, output: string | undefined): { id: string; subject: string }[] {
  if (!output || !analyzeCommand(command, []).commits) return [];
  return plainLines(output).flatMap((line) => {
    const [, id, subject = ""] = COMMIT_LINE.exec(line) ?? [];
    return id ? [{ id, subject }] : [];
  });
}
