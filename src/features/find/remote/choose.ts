import { HandoffError } from "../../../base/errors.ts";
import { oneLine, shortId } from "../../../base/text.ts";
import type { Project } from "../../../project/project.ts";
import { chainNotices, chainOf } from "../../../store/chains.ts";
import { nameOf } from "../../../store/layout.ts";
import { findTips, newestOf, selectByKeys } from "../../../store/newest.ts";
import { readUnlessDamaged } from "../../../store/read.ts";
import { firstObstacle, type Snapshot, skippedNotices } from "../../../store/snapshot.ts";
import { fromFlag } from "../../../views/command-hint.ts";
import { type ChoiceWithChain, withSignature } from "../find.ts";
import { type Match, matchBranch, matchId } from "../named.ts";
import { endNotices, stateOfTask } from "../task-state.ts";
import { findOpenTasks, onlyOpenTask } from "../unnamed.ts";
import { type RemoteOptions, withRemoteStore } from "./open.ts";

/** With no clone there is no current branch and no history: a handoff is named, or is that of the only open task. */
export function chooseRemoteHandoff(
  project: Project,
  options: RemoteOptions & { selector?: string | undefined },
): Promise<ChoiceWithChain> {
  const { selector } = options;
  return withRemoteStore(project, options, async (snapshot, url) => {
    for (;;) {
      const match = selector
        ? await matchNamed(snapshot, selector)
        : onlyOpenTask(await findOpenTasks(snapshot), `Several tasks are open at ${url}:`);
      if (match instanceof HandoffError) throw match;
      if (!match) throw nothingFound(snapshot, url, selector);
      const { entry, how, reason } = match;
      // One that cannot be read is passed over from now on, so the next round chooses another.
      const handoff = await readUnlessDamaged(snapshot, entry);
      if (!handoff) continue;

      const task = await stateOfTask(snapshot, entry);
      const notices = [
        ...skippedNotices(snapshot, nameOf(entry)),
        ...(how === "id" ? [] : [`Chose handoff ${shortId(entry.id)}, ${reason}.`]),
        ...chainNotices(entry.id, await findTips(snapshot, entry.task), url),
        ...endNotices(task),
      ];
      const choice = { handoff, entry, store: null, file: null, url, how, task, notices };
      return { ...(await withSignature(project, choice, snapshot)), chain: await chainOf(handoff.bundle, snapshot) };
    }
  });
}

async function matchNamed(snapshot: Snapshot, selector: string): Promise<Match | null> {
  const branch = selector.replace(/^refs\/heads\//, "");
  const direct = (await matchBranch(snapshot, branch)) ?? (await matchId(snapshot, selector));
  if (direct || !/^[0-9a-f]{7,64}$/i.test(selector)) return direct;
  const onCommit = await newestOf(snapshot, await selectByKeys(snapshot, [{ commit: selector.toLowerCase() }]));
  return onCommit && { entry: onCommit.entry, how: "commit", reason: "the newest on that commit" };
}

function nothingFound(snapshot: Snapshot, url: string, selector: string | undefined): HandoffError {
  if (snapshot.layers.length === 0) {
    return new HandoffError("no-handoff", `No handoff has been published to ${url}.`, {
      hint: "Ask its author to run `git handoff push`. A fork does not copy handoffs.",
    });
  }
  const what = selector ? `handoff whose branch, id or commit is "${oneLine(selector, 200)}"` : "open task";
  const hint = `Run \`git handoff list${fromFlag(url)}\` to see the handoffs.`;
  return firstObstacle(snapshot) ?? new HandoffError("no-handoff", `${url} has no ${what}.`, { hint });
}
