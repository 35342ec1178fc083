import { AGENT_WORDS } from "../../agents/index.ts";
import { shortId } from "../../base/text.ts";
import type { SealedHandoff } from "../../core/bundle/handoff.ts";
import type { Bundle, GitState } from "../../core/bundle/schema.ts";
import { fieldsFor, HOST_SECTIONS, type HostStatements, OMITTABLE_SECTIONS } from "../../core/bundle/sections.ts";
import { assembleDraft } from "../../core/history/assemble.ts";
import { suppliedIn } from "../../core/history/authorship.ts";
import { withResolved } from "../../core/history/resolve.ts";
import type { Redactor } from "../../core/redact/redactor.ts";
import { seal } from "../../core/seal/seal.ts";
import { mapStrings } from "../../core/seal/strings.ts";
import { ancestorsOf } from "../../store/chains.ts";
import { findEntries } from "../../store/find.ts";
import { type CarriedFiles, describedBy } from "../../store/handoff-files.ts";
import type { Store } from "../../store/store.ts";
import type { ReadSource } from "../sessions/source.ts";
import { carriedWork } from "./carried-work.ts";
import { gatherEvidence } from "./evidence.ts";
import type { BuildContext, BuildOptions, HookOptions } from "./options.ts";
import { type Ancestry, attributedParent, readable, stateOf, withheldHere } from "./task.ts";
import type { SessionWorktree } from "./worktree.ts";

export interface Built {
  handoff: SealedHandoff;
  carried: CarriedFiles;
  ancestry: Ancestry;
  /** It knows the secrets that the session gave away. */
  redactor: Redactor;
  /** The other repositories in which its sessions ran. */
  otherCheckouts: string[];
}

/** A parent that was built for the occasion, and is in no store. */
export interface Unstored extends Pick<Built, "otherCheckouts"> {
  bundle: Bundle;
}

interface Capture extends SessionWorktree, Pick<Built, "otherCheckouts"> {
  git: GitState | null;
  author: string | null;
  redactor: Redactor;
  /** Set where the handoff stands in its parent's place or at its session's end, and not here and now. */
  backdated?: string;
}

/** Assembles and seals what was captured. */
export async function compose(
  context: BuildContext,
  read: ReadSource | null,
  capture: Capture,
  ancestry: Ancestry,
  options: BuildOptions & HookOptions,
  unstored?: Unstored,
): Promise<Built> {
  const { project, store } = context;
  const { trigger = "manual", maxBytes = project.settings.maxBytes } = options;
  const { name, repository, roots, git, author, redactor, notes } = capture;
  const now = project.context.now().toISOString();
  const whole = unstored?.bundle ?? (ancestry.parent ? await attributedParent(store, ancestry.parent) : undefined);
  const parent = withResolved(whole, options.resolve ?? [], now, read?.session.id);
  const redact = (text: string): string => redactor.redact(text).text;
  // Before the patch is screened, so that their secrets are known by then.
  const statements = mapStrings(withStray(options.statements ?? {}, ancestry), redact);
  const work = { redactor, task: ancestry.id, read, carrier: options.carrier ?? ancestry.parent };
  const carried = repository && git && (await carriedWork(context, { ...work, repository, git }, options));

  const { isCaller, consistent, ...evidence } = await gatherEvidence(project, read, capture, parent, options);

  const draft = assembleDraft({
    agentNames: AGENT_WORDS,
    created_at: capture.backdated ?? now,
    askedByAgent: isCaller,
    author,
    trigger,
    task: {
      id: ancestry.id,
      parent: ancestry.parentId,
      ...stateOf(parent, read, options),
      ...(capture.backdated && options.close && { closed_at: now }),
      ...(parent?.task.resolved && { resolved: parent.task.resolved }),
    },
    source: read?.source ?? null,
    workspace: { name, git, consistent, changes: carried?.changes ?? null },
    history: read?.history,
    evidence: { roots, worktree: capture.holds, ...evidence, redact },
    parent,
    ownAncestor: await ownAncestorIn(store, ancestry, read),
    statements,
    notes: [...notes, ...ancestry.notes],
  });

  const unlisted = capture.backdated && options.close && parent?.completeness.omitted.dirty;
  if (unlisted) draft.completeness.omitted = { ...draft.completeness.omitted, dirty: unlisted };

  const remembered = options.omit ?? [
    ...(parent?.completeness.withheld ?? []),
    ...(store && !options.newTask ? await withheldHere(store, ancestry.id, read) : []),
  ];
  const withheld: readonly string[] = [...project.settings.omit, ...remembered];
  const omit = OMITTABLE_SECTIONS.filter((section) => withheld.includes(section));
  const handoff = seal(draft, { redactor, maxBytes, omit });
  const otherCheckouts = [...capture.otherCheckouts, ...(unstored?.otherCheckouts ?? [])];
  return {
    handoff,
    carried: describedBy(handoff.bundle.workspace.changes, carried ?? {}),
    ancestry,
    redactor,
    otherCheckouts,
  };
}

/** The session is read again anyway, but what was supplied to its stray task is only there. */
function withStray(statements: HostStatements, { stray }: Ancestry): HostStatements {
  if (!stray) return statements;
  const supplied = suppliedIn(stray.handoff.bundle);
  return {
    ...statements,
    ...fieldsFor(HOST_SECTIONS, (section) => [...(supplied[section] ?? []), ...(statements[section] ?? [])]),
  };
}

/** The session as it was when the task last left it: an earlier stretch, or else its handoff among the ancestors. */
async function ownAncestorIn(
  store: Store | null,
  { parent, stretches }: Ancestry,
  read: ReadSource | null,
): Promise<Pick<Bundle, "source"> | undefined> {
  if (!read) return undefined;
  const stretch = stretches?.findLast(({ session }) => session.id === read.session.id);
  if (stretch || !store || !parent?.entry) return stretch;
  if (parent.entry.local && parent.entry.session_id === read.session.id) return parent.handoff.bundle;
  const ancestors = ancestorsOf(parent.entry);
  const own = await findEntries({ ...store, localOnly: true }, { session: read.session });
  const [last] = await readable(store, own.filter(({ id }) => ancestors.includes(shortId(id))).slice(-1));
  return last?.handoff.bundle;
}
