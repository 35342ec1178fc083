import { HandoffError } from "../../base/errors.ts";
import { oneLine, shortId } from "../../base/text.ts";
import { age } from "../../base/time.ts";
import type { Handoff } from "../../core/bundle/handoff.ts";
import type { Signature } from "../../core/bundle/signature.ts";
import type { Project } from "../../project/project.ts";
import { verdictOn } from "../../project/signatures.ts";
import { chainNotices } from "../../store/chains.ts";
import type { Entry } from "../../store/entry.ts";
import { findEntries } from "../../store/find.ts";
import { nameOf } from "../../store/layout.ts";
import { findTips, newestUnder } from "../../store/newest.ts";
import { withNotFetched } from "../../store/partial/not-fetched.ts";
import { readUnlessDamaged } from "../../store/read.ts";
import { firstObstacle, type Snapshot, skippedNotices } from "../../store/snapshot.ts";
import type { Store } from "../../store/store.ts";
import type { ChainLink } from "../../views/review/model.ts";
import { type Certainty, type FetchOptions, readWithFetch } from "../sync/auto-fetch.ts";
import { looksLikeFile, readHandoffFile } from "./file.ts";
import type { How, Match } from "./named.ts";
import { matchNamed } from "./named.ts";
import { endNotices, stateOfTask, type TaskState } from "./task-state.ts";
import { matchUnnamed } from "./unnamed.ts";

export interface ChooseOptions extends FetchOptions {
  /** A file, a branch, an id prefix or a revision. */
  selector?: string | undefined;
}

export interface Choice {
  handoff: Handoff;
  /** Null, like `store`, for a file. */
  entry: Entry | null;
  store: Store | null;
  /** The absolute path. */
  file: string | null;
  /** Set if it was read without a clone. */
  url?: string;
  how: How;
  signature: Signature;
  /** Of the key that made the signature. */
  fingerprint: string | null;
  /** How its task stands now. Left out for a file. */
  task?: TaskState;
  notices: string[];
}

/** A store that was read without a clone is gone by the time of rendering, so its chain comes along. */
export type ChoiceWithChain = Choice & { chain?: ChainLink[] };

/** No handoff could be chosen. A caller with another way on still has to say what became of the fetch. */
export class NoChoiceError extends HandoffError {
  readonly fetchNotices: readonly string[];

  constructor({ code, message, hint }: HandoffError, fetchNotices: readonly string[], skipped: readonly string[]) {
    super(code, [message, ...fetchNotices, ...skipped].join("\n"), { hint });
    this.fetchNotices = fetchNotices;
  }
}

type Found = (Match & { handoff: Handoff }) | HandoffError;

export async function chooseHandoff(project: Project, options: ChooseOptions = {}): Promise<Choice> {
  const { selector } = options;
  if (selector && looksLikeFile(selector)) {
    const read = await readHandoffFile(project.context.cwd, selector);
    if (read) return withSignature(project, { ...read, entry: null, store: null, how: "file", notices: [] });
    if (!project.repository) {
      throw new HandoffError("no-handoff", `There is no file ${selector}.`, { hint: "Check the path." });
    }
  }

  const { store, answer, notices } = await readWithFetch(project, options, (it) => find(it, selector), certaintyOf);
  if (answer instanceof HandoffError) throw explained(answer, notices, store);
  const { handoff, entry, how } = answer;
  const [task] = await Promise.all([stateOfTask(store, entry), keepFindable(store, entry)]);
  notices.push(
    ...skippedNotices(store, nameOf(entry)),
    ...(how === "id" ? [] : [choiceNotice(answer, project.context.now())]),
    ...chainNotices(entry.id, await findTips(store, entry.task), store.url),
    ...endNotices(task),
  );
  return withSignature(project, { handoff, entry, store, file: null, how, task, notices });
}

/** Fetches the index folders in which later commands and hooks look for this handoff, so that they work offline. */
async function keepFindable(store: Store, { id, branch, head, remotes }: Entry): Promise<void> {
  if (!store.mayFetch || !remotes.some((remote) => store.partial.has(remote))) return;
  await Promise.all([
    findEntries(store, { idPrefix: id }),
    branch && newestUnder(store, { branch }),
    head && findEntries(store, { commit: head }),
  ]);
}

/** `store` is given where the choice no longer has it. */
export async function withSignature(
  project: Project,
  choice: Omit<Choice, "signature" | "fingerprint">,
  store: Snapshot | null = choice.store,
): Promise<Choice> {
  const { signature, key } = await verdictOn(project, { ...choice, store });
  const warning = `Handoff ${shortId(choice.handoff.bundle.id)} has a bad signature.`;
  const notices = [...withNotFetched(choice.notices, store), ...(signature.state === "bad" ? [warning] : [])];
  return { ...choice, signature, fingerprint: key, notices };
}

/** A bundle that turns out to be unreadable is passed over, and the choice is made again without it. */
async function find(store: Store, selector: string | undefined): Promise<Found> {
  for (;;) {
    const outcome = await (selector ? matchNamed(store, selector) : matchUnnamed(store));
    if (outcome instanceof HandoffError) return outcome;
    const handoff = await readUnlessDamaged(store, outcome.entry);
    if (handoff) return { ...outcome, handoff };
  }
}

function certaintyOf(found: Found): Certainty {
  if (found instanceof HandoffError || found.how === "ancestor") return "nothing";
  return found.how === "id" ? "exact" : "newest";
}

/** A failure has no notices, so what would have been said beside it goes into it. */
function explained(error: HandoffError, notices: string[], store: Store): HandoffError {
  const fault = firstObstacle(store);
  const blamed = fault && error.code === "no-handoff" ? fault : error;
  const others = new Map([...store.skipped].filter(([, each]) => each !== blamed));
  const locked = blamed === store.locked?.error ? undefined : store.locked;
  return new NoChoiceError(blamed, notices, skippedNotices({ ...store, skipped: others, locked }));
}

function choiceNotice({ entry, reason }: Match, now: Date): string {
  const branch = entry.branch === null ? "" : `branch ${oneLine(entry.branch, 100)}, `;
  return `Chose handoff ${shortId(entry.id)} (${branch}${age(entry.created_at, now)}), ${reason}.`;
}
