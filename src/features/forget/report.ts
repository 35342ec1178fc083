import { oneLine, plural, shortId } from "../../base/text.ts";
import { MASK_HINT } from "../../views/phrases.ts";

export interface ForgetReport {
  forgotten: string[];
  /** The remote that they were removed from too. */
  remote: string | null;
  /** Remotes that held some of them at the last fetch, and still do. */
  still_on: string[];
  /** Handoffs that stay and repeat some of their text. */
  same_text: string[];
}

const SHOWN = 10;

export function forgetQuestion(
  count: number,
  named: readonly { id: string; title: string }[],
  remote: string | null,
): string {
  const lines = named.slice(0, SHOWN).map(({ id, title }) => `  ${shortId(id)}  ${oneLine(title, 70)}`);
  const more = count > lines.length && lines.length > 0 ? [`  and ${count - lines.length} more`] : [];
  const where = remote ? `here and on ${remote}` : "in this clone";
  return [`Forget ${plural(count, "handoff")} ${where}, for good?`, ...lines, ...more].join("\n");
}

/** It names no title: what was forgotten should not be printed once more, into another agent's history. */
export function describeForget({ forgotten, remote, still_on, same_text }: ForgetReport): string {
  if (forgotten.length === 0) return "No handoff matches, so nothing was forgotten.";
  const where = remote ? `here and on ${remote}` : "in this clone";
  const others = [
    ...still_on.map(
      (name) => `Still on ${name}, and in this clone's copy of it: run this again with \`--push --remote ${name}\`.`,
    ),
    ...(same_text.length > 0 ? [`Some of the same text is still in ${idList(same_text)}.`] : []),
  ];
  return [
    `Forgot ${plural(forgotten.length, "handoff")} ${where}: ${idList(forgotten)}.`,
    ...others,
    "",
    "This cannot erase:",
    "- the unreachable objects in this clone, until `git gc --prune=now`",
    ...(remote ? [`- those on ${remote}, which can be fetched by id until its server prunes them`] : []),
    "- what other clones made or fetched, exported files and pull request comments",
    "- the agent's own session history, which `git handoff export` reads again",
    MASK_HINT,
    "If a secret leaked, rotate it.",
  ].join("\n");
}

export function goneNotice(remote: string): string {
  return `The former remote ${remote} held some of them too. This clone's copy of it no longer does; unless it was only renamed, add it again and forget them there.`;
}

/** It gives an id, because a search no longer finds what is gone. Any of them renews all notes. */
export function notesNotice(remote: string, reason: string, [id = ""]: readonly string[]): string {
  const again = `git handoff forget ${shortId(id)} --push --remote ${remote}`;
  return `${remote} kept its notes, which still hold the titles: ${reason}. Once it takes notes, run \`${again}\`.`;
}

function idList(ids: readonly string[]): string {
  const shown = ids.slice(0, 2 * SHOWN).map(shortId);
  return ids.length > shown.length ? `${shown.join(", ")} and ${ids.length - shown.length} more` : shown.join(", ");
}
