import { shortId } from "../core/text.ts";

/** The notice for a task with several tips, if it has them. */
export function forkNotices(tips: readonly { id: string; task: string }[]): string[] {
  const [first] = tips;
  if (!first || tips.length < 2) return [];
  const task = shortId(first.task);
  const ids = tips.slice(0, 10).map(({ id }) => shortId(id));
  return [
    `Task ${task} has forked into ${tips.length} tips: ${ids.join(", ")}. See \`git handoff list --task ${task}\`.`,
  ];
}
