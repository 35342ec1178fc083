import { quoteWords } from "../core/shell-words.ts";
import { shortId } from "../core/text.ts";
import { code } from "./markdown.ts";

/** A command on a handoff, for the reader to run. One that was read from a file has an id that no command can look up. */
export function commandHint(verb: string, { id }: { id: string }, file: string | undefined, flags: string): string {
  return code(`git handoff ${verb} ${file === undefined ? shortId(id) : quoteWords([file])} ${flags}`, 300);
}
