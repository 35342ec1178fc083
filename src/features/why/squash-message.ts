import type { Bundle } from "../../core/bundle/schema.ts";

// A squash that took in further commits has neither a handoff's tree nor its patch, but its message may list what it
// took: `git merge --squash` by id, and GitHub by title.

interface Squash {
  author: string;
  message: string;
}

export function listsCommits(message: string): boolean {
  return /^(?:commit|\*) /m.test(message);
}

/** `heads` are the handoff's commit, and those that replaced it. */
export function listsWorkOf({ author, message }: Squash, bundle: Bundle, heads: readonly string[]): boolean {
  const lines = message.split("\n").map((line) => line.trim());
  if (heads.some((head) => lines.includes(`commit ${head}`))) return true;
  // Many people write "Fix tests".
  const isTheirs =
    author === bundle.author || lines.some((line) => line.startsWith(`Co-authored-by: ${bundle.author} <`));
  const { commits } = bundle;
  return isTheirs && commits.length > 0 && commits.every(({ subject }) => lines.includes(`* ${subject}`));
}
