import { HandoffError } from "../../core/errors.ts";
import { oneLine, shortId } from "../../core/text.ts";
import type { Entry } from "../../store/entry.ts";
import { findById } from "../../store/ids.ts";
import { listEntries } from "../../store/listing.ts";
import { findTips, newestOf, selectByKey, selectByKeys } from "../../store/newest.ts";
import { readOrSkip } from "../../store/read.ts";
import { type Snapshot, skippedNotices } from "../../store/snapshot.ts";
import { forkNotices } from "../../views/forks.ts";
import type { Match } from "../choose/match.ts";
import type { Project } from "../project.ts";
import { type ChoiceWithChain, chainOf } from "../review/chain.ts";
import { type RemoteOptions, withRemoteStore } from "./open.ts";

const RECENT_TASKS = 100;
const CANDIDATES = 10;
const LIST_HINT = "Run `git handoff list --from URL` to see the handoffs.";

/** With no clone there is no current branch and no history: a handoff is named, or is that of the only open task. */
export function chooseRemoteHandoff(
  project: Project,
  options: RemoteOptions & { selector?: string | undefined },
): Promise<ChoiceWithChain> {
  const { selector } = options;
  return withRemoteStore(project, options, async (snapshot, url) => {
    for (;;) {
      const match = await (selector ? matchNamed(snapshot, selector) : matchOnlyOpenTask(snapshot, url));
      if (!match) throw nothingFound(snapshot, url, selector);
      const { entry, how, reason } = match;
      // One that cannot be read is passed over from now on, so the next round chooses another.
      const handoff = await readOrSkip(snapshot, entry);
      if (!handoff) continue;
      const tips = await findTips(snapshot, entry.task);
      const newer = tips.some(({ id }) => id === entry.id) ? undefined : tips[0];
      const notices = [
        ...skippedNotices(snapshot),
        ...(how === "id" ? [] : [`Chose handoff ${shortId(entry.id)}, ${reason}.`]),
        ...(newer ? [`Its task has a newer handoff, ${shortId(newer.id)}.`] : []),
        ...forkNotices(tips),
      ];
      return { handoff, entry, store: null, file: null, how, notices, chain: await chainOf(handoff.bundle, snapshot) };
    }
  });
}

async function matchNamed(snapshot: Snapshot, selector: string): Promise<Match | null> {
  const onBranch = await newestOf(snapshot, selectByKey(snapshot, { branch: selector.replace(/^refs\/heads\//, "") }));
  if (onBranch) return { entry: onBranch.entry, how: "branch", reason: "the newest on that branch" };
  const entry = await findById(snapshot, selector);
  if (entry) return { entry, how: "id", reason: "named by its id" };
  if (!/^[0-9a-f]{7,64}$/i.test(selector)) return null;
  const onCommit = await newestOf(snapshot, await selectByKeys(snapshot, [{ commit: selector.toLowerCase() }]));
  return onCommit && { entry: onCommit.entry, how: "commit", reason: "the newest on that commit" };
}

async function matchOnlyOpenTask(snapshot: Snapshot, url: string): Promise<Match | null> {
  const listing = await listEntries(snapshot, { limit: RECENT_TASKS });
  const open = listing?.entries.filter(({ state }) => state !== "done") ?? [];
  if (open.length > 1) throw severalOpenTasks(open, url);
  const among = listing?.truncated ? ` among the ${RECENT_TASKS} newest` : "";
  return open[0] ? { entry: open[0], how: "only-open-task", reason: `the newest of the only open task${among}` } : null;
}

function severalOpenTasks(open: readonly Entry[], url: string): HandoffError {
  const lines = open.map(
    ({ id, branch, title }) => `  ${shortId(id)}  ${oneLine(branch ?? "(no branch)", 60)}  ${title}`,
  );
  const more = open.length > CANDIDATES ? ["  and more"] : [];
  const message = [`Several tasks are open at ${url}:`, ...lines.slice(0, CANDIDATES), ...more].join("\n");
  return new HandoffError("ambiguous", message, { hint: "Name one by its id or its branch." });
}

function nothingFound(snapshot: Snapshot, url: string, selector: string | undefined): HandoffError {
  if (snapshot.layers.length === 0) {
    return new HandoffError("no-handoff", `No handoff has been published to ${url}.`, {
      hint: "Ask its author to run `git handoff push`. A fork does not copy handoffs.",
    });
  }
  // With nothing else to go by, the handoff that could not be read is the one that was meant.
  const [fault] = snapshot.skipped.values();
  const what = selector ? `handoff whose branch, id or commit is "${oneLine(selector, 200)}"` : "open task";
  return fault ?? new HandoffError("no-handoff", `${url} has no ${what}.`, { hint: LIST_HINT });
}
