import type { Bundle } from "../../core/bundle.ts";
import { HOST_SECTIONS, type HostStatements } from "../../core/summary/statements.ts";
import { findEntries } from "../../store/find.ts";
import type { Store } from "../../store/store.ts";
import type { BuildOptions, HookOptions } from "../export/build.ts";
import type { ReadSource } from "../export/source.ts";
import type { FiredCommit } from "./fired-commit.ts";
import { displacedBy, isDeliberate } from "./recent-handoffs.ts";

/**
 * How a commit's handoff joins what is there, so that it hides nothing that somebody wrote or packed on purpose.
 * Null if it cannot be made without that.
 */
export async function continuationFor(
  store: Store,
  commit: FiredCommit,
  read: ReadSource | null,
): Promise<(BuildOptions & HookOptions) | null> {
  const displaced = await displacedBy(store, commit);
  if (!displaced) return {};
  const { entry } = displaced;
  const { bundle } = displaced.handoff;
  if (!read) {
    if (entry.local) return { parent: entry.id };
    // Continuing it would turn a stranger's text into this clone's own, which only `resume` may do.
    return isDeliberate(bundle) ? null : {};
  }
  const own = await findEntries(store, { session: read.session });
  if (!entry.local || !isDeliberate(bundle) || own.some(({ task }) => task === entry.task)) return {};
  // Another session's handoff, or one from before this session began, is about a task of its own.
  const isAboutThisWork =
    bundle.source === null && Date.parse(entry.created_at) >= Date.parse(read.source.started_at ?? "");
  if (!isAboutThisWork) return {};
  if (own.length === 0 && !read.history.resumed) return { parent: entry.id };
  // The session stays in the task that it has.
  return { statements: suppliedIn(bundle), carrier: bundle.workspace.changes ? displaced : undefined };
}

function suppliedIn(bundle: Bundle): HostStatements {
  const supplied: HostStatements = bundle.objective?.by === "host" ? { objective: bundle.objective.text } : {};
  for (const section of HOST_SECTIONS) {
    supplied[section] = bundle[section].filter(({ by }) => by === "host").map(({ text }) => text);
  }
  return supplied;
}
