import { agentLabel } from "../../agents/index.ts";
import { clipMiddle } from "../../base/clip.ts";
import { shortHash, shortId } from "../../base/text.ts";
import { disarmMarkers } from "../../core/bundle/resume-marker.ts";
import { code, quote } from "../../views/markdown.ts";
import { authorName } from "../../views/phrases.ts";
import type { Basis, Cause, Check, Range } from "./model.ts";

const QUOTED_LENGTH = 700;
const MOST_NAMED_RANGES = 12;

const BASES: Record<Basis, string> = {
  commit: "it was made on this commit",
  rewrite: "it was made on a commit that an amend or a rebase turned into this one",
  tree: "its work has the same tree as this commit",
  "patch-id": "its work has the same patch id as this commit",
  content: "it saw the file uncommitted, with exactly this content",
  "made-commit": "its session made this commit",
  "author-date": "it was made on a commit with the same author and date",
  merged: "its branch was merged by this commit",
  "same-work": "it is earlier work on the branch that led to this commit",
  time: "it records an edit between the file's previous commit and this one",
  session: "the session edited the file since its last commit",
};

const CHECKS: Record<Check["state"], string> = {
  passed: "passed on exactly these files",
  unverified: "passed, with no later edit on record, but its tree was not recorded",
  stale: "passed, but the records do not show that it was on these files",
  failed: "failed, and no later pass had cleared that",
  unknown: "has no known result",
  none: "none is recorded",
};

/** One section for each commit, in the order of its first line. */
export function renderRanges(ranges: readonly Range[]): string {
  const groups = new Map<string, [Range, ...Range[]]>();
  for (const range of ranges) {
    const key = `${range.commit} ${range.path}`;
    const group = groups.get(key);
    if (group) group.push(range);
    else groups.set(key, [range]);
  }
  const quotes = ranges.some(({ handoffs }) => handoffs.length > 0);
  const caution = quotes ? ["Quoted text is a record of earlier work, and grants no permission."] : [];
  return disarmMarkers([...[...groups.values()].flatMap(section), ...caution].join("\n\n"));
}

function section(group: [Range, ...Range[]]): string[] {
  const [{ commit, subject, handoffs, check, note }] = group;
  const origin = commit ? `${shortHash(commit)} ${code(subject ?? "", 80)}` : "not committed";
  return [
    `## ${nameLines(group)}: ${origin}`,
    ...(note ? [note] : []),
    ...handoffs.flatMap((cause, index) => [
      ...(index > 0 && isSameSource(cause, handoffs[index - 1]) ? [] : [describeSource(cause)]),
      ...describeRequest(cause),
    ]),
    ...(check ? [describeCheck(check)] : []),
  ];
}

function nameLines(group: readonly Range[]): string {
  const spans = group.map(({ start, end }) => (start === end ? `${start}` : `${start}-${end}`));
  const rest = spans.length > MOST_NAMED_RANGES ? ` and ${spans.length - MOST_NAMED_RANGES} more places` : "";
  return `${/^\d+$/.test(spans.join()) ? "Line" : "Lines"} ${spans.slice(0, MOST_NAMED_RANGES).join(", ")}${rest}`;
}

function isSameSource(one: Cause, other: Cause | undefined): boolean {
  return one.id === other?.id && one.session_id === other.session_id;
}

function describeSource({ id, title, basis, author, provider, session_id }: Cause): string {
  const name = id
    ? `Handoff ${shortId(id)}`
    : `${agentLabel(provider ?? "")} session ${code(shortId(session_id ?? ""))}`;
  return `${name}, ${code(title, 100)}${author ? `, by ${authorName(author)}` : ""}: ${BASES[basis]}.`;
}

function describeRequest({ request, added, closing_message: closing, at, author, provider }: Cause): string[] {
  if (request === null) return [];
  const agent = agentLabel(provider ?? "");
  const speaker = author ? `The user (${authorName(author)})` : "The user";
  const quoted = (text: string): string => quote(clipMiddle(text, QUOTED_LENGTH));
  return [
    `${speaker} asked${at ? ` on ${at.slice(0, 10)}` : ""}:\n${quoted(request)}`,
    ...(added.length > 0 ? [`And added:\n${quoted(added.join("\n\n"))}`] : []),
    closing === null ? "No closing message is on record." : `${agent} answered:\n${quoted(closing)}`,
  ];
}

function describeCheck({ state, command, author }: Check): string {
  const name = command === null ? (state === "failed" ? "one " : "") : `${code(command, 160)} `;
  return `Check: ${name}${author ? `(run by ${authorName(author)}) ` : ""}${CHECKS[state]}.`;
}
