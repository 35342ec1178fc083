import { plural } from "../../base/text.ts";
import type { Status } from "../../core/bundle/status.ts";
import { isShallow } from "../../git/blame.ts";
import type { Project } from "../../project/project.ts";
import { isOwnHandoff } from "../../store/find.ts";
import { nameOf } from "../../store/layout.ts";
import { code } from "../../views/markdown.ts";
import { apartFromNamesake } from "../../workspace/remote-branch.ts";
import type { Takeover } from "./choose.ts";

/** Work on a branch that differs from the remote's may build on old code, or bring back what was removed there. */
export async function branchWarnings(
  { repository, settings }: Project,
  takeover: Takeover,
  { head }: Status,
  remote: string | undefined,
): Promise<string[]> {
  const { branch, commit } = head?.here ?? {};
  if (!repository || !branch || !commit) return [];
  const apart = await apartFromNamesake(repository, { branch, commit }, remote ?? settings.remote);
  if (!apart) return [];
  const { ahead, behind } = apart;
  const name = code(apart.name);
  if (behind === 0) {
    return head?.relation === "same" && (await cameByRemote(takeover))
      ? [
          `${name} lacks ${plural(ahead, "commit")} of this branch, which may have been removed there on purpose. Ask the user before you push.`,
        ]
      : [];
  }
  const fact = `${name} has ${plural(behind, "commit")} that this branch lacks`;
  if (ahead === 0) return [`${fact}. Pull before you go on.`];
  if (await isShallow(repository))
    return [
      `${name} is at another commit, and this clone is too shallow to compare them. Run \`git fetch --unshallow\`.`,
    ];
  return [
    `${fact}, and lacks ${ahead} of its own, as after a rebase. Ask the user which counts before you commit or push.`,
  ];
}

/** A fetched handoff that carries nothing can only have brought commits that were pushed once. */
async function cameByRemote({ handoff: { bundle }, store, stored }: Takeover): Promise<boolean> {
  return stored && store !== null && !bundle.workspace.changes && !(await isOwnHandoff(store, nameOf(bundle)));
}
