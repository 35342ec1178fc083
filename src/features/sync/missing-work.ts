import { oneLine, plural, shortHash, shortId } from "../../base/text.ts";
import { uncommittedCount } from "../../core/bundle/handoff.ts";
import type { Bundle } from "../../core/bundle/schema.ts";
import { isAncestor, isOnRemote } from "../../git/history.ts";
import { codeRemotesFor } from "../../git/remotes.ts";
import { isClosing } from "../../store/entry.ts";
import { linkedCommits } from "../../store/links.ts";
import { ownHandoffs, type Store } from "../../store/store.ts";
import { describeFlattening, remediesFor } from "../../views/left-out.ts";

/** Warnings about the work that a handoff describes, and that a receiver cannot get from the remote. */
export async function missingWork(store: Store, handoffRemote: string, bundle: Bundle): Promise<string[]> {
  const { repository, ref } = store;
  const { git, changes } = bundle.workspace;
  if (!git || isClosing(bundle)) return [];
  const label = `Handoff ${shortId(bundle.id)}`;
  const needed = changes ? changes.base : git.head;
  const remotes = await codeRemotesFor(repository, handoffRemote, ref);
  // A patch applies to its own base alone. Otherwise the commit that an amend or a rebase made of it will do.
  const versions = needed ? [needed, ...(changes ? [] : await successorsOf(store, bundle.id, needed))] : [];
  const held = await Promise.all(remotes.flatMap((name) => versions.map((id) => isOnRemote(repository, name, id))));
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

/** A handoff of `export --all` is linked to its session's earlier commits too. */
async function successorsOf(store: Store, id: string, head: string): Promise<string[]> {
  const linked = await linkedCommits(ownHandoffs(store), id);
  const areEarlier = await Promise.all(linked.map((commit) => isAncestor(store.repository, commit, head)));
  return linked.filter((_, index) => !areEarlier[index]);
}
