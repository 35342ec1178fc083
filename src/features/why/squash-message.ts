import type { Bundle } from "../../core/bundle/schema.ts";
import type { Link } from "./model.ts";

// A squash that took in further commits has neither a handoff's tree nor its patch, but its message may list what it
// took: `git merge --squash` by id, and GitHub by title.

export function listsCommits(message: string): boolean {
  return /^(?:commit|\*) /m.test(message);
}

export function tieByMessage(message: string, { workspace, commits }: Bundle): Pick<Link, "isByTitles"> | null {
  const lines = new Set(message.split("\n").map((line) => line.trim()));
  if (lines.has(`commit ${workspace.git?.head}`)) return {};
  return commits.length > 0 && commits.every(({ subject }) => lines.has(`* ${subject}`)) ? { isByTitles: true } : null;
}
