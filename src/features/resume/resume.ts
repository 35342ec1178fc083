import type { Session } from "../../agents/agent.ts";
import { agentLabel } from "../../agents/index.ts";
import { badUsage, HandoffError } from "../../base/errors.ts";
import { inert, oneLine, shortId } from "../../base/text.ts";
import type { Handoff } from "../../core/bundle/handoff.ts";
import { uncommittedCount } from "../../core/bundle/handoff.ts";
import { type ResumeMarker, resumeLead } from "../../core/bundle/resume-marker.ts";
import type { Bundle } from "../../core/bundle/schema.ts";
import type { Status, Writer } from "../../core/bundle/status.ts";
import { currentBranch } from "../../git/refs.ts";
import { type Project, requireRepository } from "../../project/project.ts";
import { mayStandIn } from "../../project/signatures.ts";
import { readCarriedCommits, readCarriedPatch } from "../../store/carried-patch.ts";
import { ancestorsOf, citable } from "../../store/chains.ts";
import { findEntries } from "../../store/find.ts";
import { unlessNotFetched, withNotFetched } from "../../store/partial/not-fetched.ts";
import { readUnlessDamaged } from "../../store/read.ts";
import { openStore } from "../../store/store.ts";
import { renderBrief } from "../../views/brief/brief.ts";
import { liveFindings } from "../../views/brief/live.ts";
import type { PullReport } from "../../views/pull-request.ts";
import { uncommittedSizes } from "../../workspace/change-sizes.ts";
import { endWarnings } from "../find/task-state.ts";
import { resumeCommandOf } from "../sessions/sessions.ts";
import { otherSessionsHere, writersAmong } from "../sessions/writers.ts";
import { bundleFileNotices, compareWithWorkspace } from "../status/status.ts";
import type { Applied } from "./apply.ts";
import { branchWarnings } from "./branch-warnings.ts";
import { chooseTakeover, type Takeover, type TakeoverOptions } from "./choose.ts";

export interface ResumeOptions extends TakeoverOptions {
  /** Go on although another agent is still working in this worktree. */
  force?: boolean | undefined;
  /** The user's next instruction, for the top of the brief. */
  instruction?: string | undefined;
  /** In place of a handoff or a session: the number or URL of a pull request. */
  pr?: string | number | undefined;
}

interface Resumed extends Pick<Takeover, "ranIn"> {
  handoff: Handoff;
  /** It starts with the marker by which a session that reads it continues the task. */
  brief: string;
  marker: ResumeMarker;
  status: Status;
  applied: Applied | null;
  /** The command that reopens the handoff's own session, if that is on this machine. */
  nativeResume: string | null;
  pullRequest: PullReport | undefined;
  notices: string[];
}

interface Carrier {
  handoff: Handoff;
  /** Whether its work is the very tree of the handoff that is resumed. */
  isSameTree: boolean;
}

const MOST_READ = 10;
/** With `--in` it is part of a command line, which Windows limits. */
const LONGEST_INSTRUCTION = 4000;

/** Fetches, checks, restores the work if asked to, and gives the brief with what it found on top. */
export async function resumeHandoff(project: Project, options: ResumeOptions = {}): Promise<Resumed> {
  checkInstruction(options.instruction);
  if (options.pr !== undefined && (options.selector ?? options.provider ?? options.session) !== undefined)
    throw badUsage("Both a pull request and a handoff or a session were named.", "Leave out one of them.");
  const others = await otherSessionsHere(project);
  if (!options.force) refuseWriters(await writersAmong(project.context, others));
  const pull =
    options.pr === undefined
      ? undefined
      : await (await import("./from-pull.ts")).takeOverPull(project, options.pr, options);
  const takeover = pull?.takeover ?? (await chooseTakeover(project, options, others));
  const { handoff, store, file, stored, marker } = takeover;
  // The brief can do without an earlier handoff that was not fetched. Restoring cannot.
  const finding = findCarrier(project, takeover);
  const carrier = await (options.apply ? finding : unlessNotFetched(finding, null));
  const applied =
    options.apply && stored ? await restore(project, takeover, carrier, { ...options, ...pull?.named }) : null;

  const { repository, settings } = project;
  const here = store ?? (repository && (await openStore(repository, settings, { mayFetch: options.fetch !== false })));
  const status = await compareWithWorkspace(project, handoff, here, file, pull?.signature);
  // One that was built just now is newer than all that are stored.
  if (!stored) status.superseded_by = [];
  const named = { stored, file: file ? options.selector : undefined };
  const live = liveFindings(handoff.bundle, status, { applied: applied !== null, ...named });
  if (carrier && status.state === "stale" && !(applied && carrier.isSameTree))
    live.checks.push(describeCarrier(carrier, handoff.bundle));
  const ofBranch = await branchWarnings(project, takeover, status, options.remote);
  live.checks.unshift(...(await endWarnings(store, handoff.bundle)), ...ofBranch);
  live.sizes = await uncommittedSizes(project.repository, handoff.bundle, status);
  const shown = await citable(handoff.bundle, store);
  const lead = resumeLead(marker, options.instruction && inert(options.instruction));
  const render = (maxBytes?: number): string =>
    renderBrief(shown, { live, ...named, answers: takeover.answers, url: pull?.url, maxBytes });
  const brief = lead + (pull ? await pull.render(lead, render) : render());
  const notices = [
    ...withNotFetched(takeover.notices, here),
    ...(applied ? [...applied.notices, ...ofBranch] : []),
    ...bundleFileNotices(project, file, status),
  ];
  if (options.apply && !stored) {
    notices.push(
      "Nothing was restored: a session carries no work, so its files are where it left them. To restore a handoff's, name that.",
    );
  }
  return {
    handoff,
    brief,
    marker,
    ranIn: takeover.ranIn,
    status,
    applied,
    nativeResume: nativeResume(handoff.bundle, others),
    pullRequest: pull?.report,
    notices,
  };
}

function checkInstruction(instruction: string | undefined): void {
  if (instruction?.trim() === "") {
    throw badUsage("The instruction for --then is empty.", "Say what the agent should do next, or leave out --then.");
  }
  if (instruction && instruction.length > LONGEST_INSTRUCTION) {
    throw badUsage(
      `The instruction for --then has ${instruction.length} characters, over the limit of ${LONGEST_INSTRUCTION}.`,
      "Put it in a file, and name that file in --then.",
    );
  }
}

function refuseWriters(writers: readonly Writer[]): void {
  if (writers.length === 0) return;
  const lines = writers.map(
    ({ provider, session_id, evidence }) =>
      `${agentLabel(provider)} is still working in this worktree (session ${session_id}): ${evidence}.`,
  );
  throw new HandoffError("active-writer", lines.join("\n"), {
    hint: "Quit that agent first, so that two do not edit one tree, or add --force.",
  });
}

async function restore(
  project: Project,
  takeover: Takeover,
  carrier: Carrier | null,
  { selector, remote, fetch }: ResumeOptions,
): Promise<Applied> {
  const { id, workspace } = takeover.handoff.bundle;
  const [theirs, ours] = [workspace.git?.branch, await currentBranch(requireRepository(project))];
  if (selector === undefined && theirs && ours && theirs !== ours) {
    throw new HandoffError(
      "conflict",
      `Handoff ${shortId(id)} is of branch ${oneLine(theirs, 100)}, and you are on ${ours}. Nothing was changed.`,
      {
        hint: `Name it to switch to its branch and restore its work: \`git handoff resume ${shortId(id)} --apply\`.`,
      },
    );
  }
  const source = carrier?.isSameTree ? carrier.handoff : takeover.handoff;
  const [{ applyWork }, { otherWorkOf }, patch, commits] = await Promise.all([
    import("./apply.ts"),
    import("./other-work.ts"),
    readCarriedPatch({ ...takeover, handoff: source }),
    readCarriedCommits({ ...takeover, handoff: source }),
  ]);
  const bundle = { ...takeover.handoff.bundle, workspace: { ...workspace, changes: source.bundle.workspace.changes } };
  return applyWork(project, { bundle }, patch, {
    switchBranch: selector !== undefined,
    remote,
    fetch,
    file: takeover.file,
    commits,
    otherWork: () => otherWorkOf(takeover.store, bundle),
  });
}

function nativeResume({ source }: Bundle, sessions: readonly Session[]): string | null {
  const session = sessions.find(({ provider, id }) => provider === source?.provider && id === source.session_id);
  return session ? resumeCommandOf(session) : null;
}

/** For a handoff whose uncommitted work did not travel: the nearest one before it in its task that carries a patch. */
async function findCarrier(project: Project, { handoff: resumed, store, stored }: Takeover): Promise<Carrier | null> {
  const { bundle } = resumed;
  const { git, changes } = bundle.workspace;

  if (!store || !stored || changes || !bundle.task.parent || !git || uncommittedCount(bundle) === 0) return null;
  const entries = await findEntries(store, { task: bundle.task.id });
  const own = entries.find(({ id }) => id === bundle.id);
  const earlier = (own ? ancestorsOf(own) : []).flatMap((short) => entries.filter(({ id }) => shortId(id) === short));
  for (const entry of earlier.slice(0, MOST_READ)) {
    const handoff = await readUnlessDamaged(store, entry);
    const carried = handoff?.bundle.workspace.changes;
    if (!handoff || !carried || !(await mayStandIn(project, store, { handoff, isOwn: entry.local }, resumed))) continue;
    return { handoff, isSameTree: !carried.from && git.fingerprint !== null && entry.fingerprint === git.fingerprint };
  }
  return null;
}

function describeCarrier({ handoff, isSameTree }: Carrier, resumed: Bundle): string {
  const id = shortId(handoff.bundle.id);
  return isSameTree
    ? `The earlier handoff ${id} carries this very work: \`git handoff resume ${shortId(resumed.id)} --apply\` restores it.`
    : `The earlier handoff ${id} carries the work as it was then: \`git handoff resume ${id} --apply\` restores that.`;
}
