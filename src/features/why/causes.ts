import { plural, shortId } from "../../base/text.ts";
import { headline, titleOf } from "../../core/bundle/handoff.ts";
import type { Bundle, Statement } from "../../core/bundle/schema.ts";
import { covers } from "../../core/bundle/sections.ts";
import { type ResolvedTurn, turnsOf } from "../../core/bundle/turns.ts";
import { findEntries } from "../../store/find.ts";
import type { Store } from "../../store/store.ts";
import type { Edit } from "./edits.ts";
import type { Links } from "./links.ts";
import type { LocalSessions } from "./local.ts";
import { BASES, type Cause, type Change, type Link } from "./model.ts";

export interface Records {
  store: Store;
  links: Links;
  local: LocalSessions;
}

/** The requests behind these edits, oldest first, and what keeps them from being one sure answer. */
export async function causesOf(
  records: Records,
  change: Change,
  found: readonly Edit[],
): Promise<{ handoffs: Cause[]; note: string | null }> {
  const edits = distinct(found, change).sort((a, b) => startOf(a) - startOf(b));
  const note = [doubtAbout(edits), describeMissing(edits)].filter(Boolean).join(" ") || null;
  const handoffs: Cause[] = [];
  for (const { link, stretch } of edits) {
    const { bundle, entry, basis } = link;
    const request = stretch?.request ?? null;
    const turn = request && (await wholeTurn(records, link, request));
    handoffs.push({
      id: entry?.id ?? null,
      title: entry?.title ?? titleOf(bundle),
      request: request?.text ?? null,
      basis,
      match: !request ? "task" : note ? "possible" : "only",
      added: turn?.added.map(({ text, in_reply_to: to }) => (to ? `(On "${headline(to)}") ${text}` : text)) ?? [],
      closing_message: closingOf(turn),
      at: request?.at ?? null,
      author: entry?.local === false ? bundle.author || "unknown" : null,
      provider: bundle.source?.provider ?? null,
      session_id: bundle.source?.session_id ?? null,
    });
  }
  return { handoffs, note };
}

/** Each request once, by its surest link. A task adds nothing to a request of its own, unless it holds another edit. */
function distinct(edits: readonly Edit[], { names }: Change): Edit[] {
  const byKey = new Map<string, Edit>();
  for (const edit of edits.toSorted((a, b) => BASES.indexOf(a.link.basis) - BASES.indexOf(b.link.basis))) {
    const { bundle, entry } = edit.link;
    const request = edit.stretch?.request;
    const origin = request ? [bundle.source?.session_id, request.seq, request.at] : [bundle.task.id];
    const key = [entry?.local ?? true, ...origin].join("\n");
    if (!byKey.has(key)) byKey.set(key, edit);
  }
  const all = [...byKey.values()];
  return all.filter(({ link: { bundle }, stretch }) => {
    if (stretch?.request) return true;
    if (!stretch) return !all.some((other) => other.stretch);
    const isInherited = bundle.files.some(({ path, from }) => from && names.includes(path));
    return (
      !isInherited || !all.some((other) => other.link.bundle !== bundle && other.link.bundle.task.id === bundle.task.id)
    );
  });
}

function startOf({ link, stretch }: Edit): number {
  return stretch?.start ?? Date.parse(link.bundle.created_at);
}

function doubtAbout(edits: readonly Edit[]): string | null {
  const [only] = edits;
  if (!only) return null;
  if (edits.length > 1) {
    const noun = edits.every(({ stretch }) => stretch?.request) ? "request" : "piece of work";
    const count = plural(edits.length, noun, noun.replace(/^\w+/, "$&s"));
    return `${count} changed this file, and the records do not tell which wrote these lines.`;
  }
  const { turns, source, completeness } = only.link.bundle;
  if (!only.stretch?.request) {
    if (!source) return "The handoff was written without a session, so only its task is known.";
    if (["paths", "opening request", "later words of the user"].some((part) => covers(completeness.withheld, part)))
      return "The handoff withholds the files or the user's words, so only its task is known.";
    if (only.missing) return "Only the task is known.";
    if (!only.stretch) return "The commit is this task's work, but no edit of this file is recorded for it.";
    return turns
      ? "The handoff does not hold the request during which this file was edited, so only its task is known."
      : "The handoff does not record which request edited which file, so only its task is known.";
  }
  if (only.mayBeLater)
    return "This request went on editing the file after the commit, and may not have done so before.";
  if (only.link.basis === "time") return "Only the time of its edit ties this request to the commit.";
  if (only.link.isByMessage)
    return "The commit holds more than this handoff saw, and only its message ties the two together.";
  if (only.mayBeUndone) return "A handoff in between saw no uncommitted work, so this edit may have been thrown away.";
  return only.hasGaps ? "The handoff lacks some of its turns, which may have edited this file too." : null;
}

/** The session may have another handoff here than the one that is named, such as one that `export --all` made later. */
function describeMissing(edits: readonly Edit[]): string | null {
  for (const { link, missing } of edits) {
    const holdsIt = ({ link: { bundle }, stretch }: Edit): boolean =>
      bundle.source?.session_id !== link.bundle.source?.session_id &&
      Boolean(missing && stretch && stretch.start <= missing.at && missing.at <= stretch.end);
    if (!missing || edits.some(holdsIt)) continue;
    const id = shortId(missing.from);
    // A session that was taken over without an export has an id that nobody has stored.
    return `Another session of the task edited this file, and its handoff ${id} is not here. Where that session ran, \`git handoff push ${id}\` publishes it; if it was never exported, \`git handoff export --all\` makes one.`;
  }
  return null;
}

/** An agent commits in the middle of a turn, so its closing message is only in a later handoff, or in the session. */
async function wholeTurn(
  { store, links, local }: Records,
  link: Link,
  request: Statement,
): Promise<ResolvedTurn | undefined> {
  const { entry, bundle } = link;
  const turnIn = (each: Bundle | null | undefined): ResolvedTurn | undefined =>
    (each ? turnsOf(each) : []).find((turn) => turn.seq === request.seq && turn.request?.at === request.at);
  const own = turnIn(bundle);
  const { source, completeness } = bundle;
  const isWithheld = covers(completeness.withheld, "last_message");
  if (closingOf(own) !== null || !entry || !source || isWithheld) return own;

  const session = await findEntries(store, { session: { provider: source.provider, id: source.session_id } });
  const later = session.filter((each) => each.local === entry.local && each.created_at > entry.created_at);
  for (const next of new Set([later[0], later.at(-1)])) {
    const continued = next && (await links.read(next));
    const turn = continued?.author === bundle.author ? turnIn(continued) : undefined;
    if (closingOf(turn) !== null) return turn;
  }
  return (entry.local && turnIn(await local.continuationOf(source))) || own;
}

function closingOf(turn: ResolvedTurn | null | undefined): string | null {
  return turn && !turn.unfinished ? (turn.closingMessage?.text ?? null) : null;
}
