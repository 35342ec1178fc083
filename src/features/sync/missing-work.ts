import { oneLine, plural, shortHash, shortId } from "../../base/text.ts";
import { uncommittedCount } from "../../core/bundle/handoff.ts";
import type { Bundle } from "../../core/bundle/schema.ts";
import { isOnRemote } from "../../git/history.ts";
import { codeRemotesFor } from "../../git/remotes.ts";
import { isClosing } from "../../store/entry.ts";
import type { Store } from "../../store/store.ts";
import { describeFlattening, remediesFor } from "../../views/left-out.ts";

/** Warnings about the work that a handoff describes, and that a receiver cannot get from the remote. */
export async function missingWork(
  { repository, ref }: Store,
  handoffRemote: string,
  bundle: Bundle,
): Promise<string[]> {
  const { git, changes } = bundle.workspace;
  if (!git || isClosing(bundle)) return [];
  const label = `Handoff ${shortId(bundle.id)}`;
  const needed = changes ? changes.base : git.head;
  const remotes = await codeRemotesFor(repository, handoffRemote, ref);
  const held = await Promise.all(remotes.map((name) => needed && isOnRemote(repository, name, needed)));
  const unpushed = needed && !held.includes(true) ? shortHash(needed) : null;
  const remote = remotes.filter((name) => name !== handoffRemote || name === remotes[0]).join(" or ");

  if (changes) {
    const leftOut = changes.left_out.map(({ path }) => path);
    return [
      ...(unpushed
        ? [`${label} carries a patch for commit ${unpushed}, which is not on ${remote}. Push the branch.`]
        : []),
      ...(leftOut.length > 0 ? [`${label} carries its work without ${oneLine(leftOut.join(", "), 300)}.`] : []),
      ...describeFlattening(changes),
      ...remediesFor(changes),
    ];
  }
  const dirty = uncommittedCount(bundle);
  const parts = [
    ...(unpushed ? [`commit ${unpushed}`] : []),
    ...(dirty > 0 ? [plural(dirty, "uncommitted file")] : []),
  ];
  if (parts.length === 0) return [];
  const remedy = `${dirty > 0 ? "Commit and push" : "Push the branch"}, or run \`git handoff export --with-changes --push\`.`;
  return [`${label} describes work that is not on ${remote}: ${parts.join(" and ")}. ${remedy}`];
}
