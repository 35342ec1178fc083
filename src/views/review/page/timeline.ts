import { oneLine, plural } from "../../../base/text.ts";
import { clockTime } from "../../../base/time.ts";
import type { Bundle, ChangedFile, Statement, TestRun } from "../../../core/bundle/schema.ts";
import { turnAtWork, turnsOf } from "../../../core/bundle/turns.ts";
import { standingOf } from "../../../core/checks/standing.ts";
import { checkOf } from "../../../core/checks/validity.ts";
import { type Call, callsOf, describeCalls } from "../../brief/calls.ts";
import { authorName, describeStop } from "../../phrases.ts";
import { type Check, checkUnderReview, movedSinceHandoff, type Tone } from "../checks.ts";
import type { Review } from "../model.ts";
import { requestsOf } from "../statements.ts";
import { type Html, html, phrase } from "./html.ts";

interface RowState {
  /** From the last pass on, if that is stale. */
  isUntested: boolean;
  /** Only the runs that decide the verdict get a sentence: the list of checks has the rest. */
  isExplained: boolean;
}

const OPEN_MOMENTS = 12;
const NAMED_FILES = 6;
const NAMED_CALLS = 8;
const LANES = { prompt: 14, edits: 38, run: 62 };

type Moment = { at: string | undefined } & (
  | { kind: "prompt"; statement: Statement }
  | { kind: "edits"; files: ChangedFile[] }
  /** What else the agent did in its last turn. */
  | { kind: "calls"; calls: Call[] }
  /** The last of `times` runs in a row of one check, with one outcome. */
  | { kind: "run"; check: Check; isLatest: boolean; times: number }
);

type Ordered = Pick<Statement, "seq" | "at" | "from">;

export function timelineSection(review: Review): Html | false {
  const moments = timelineOf(review);
  if (moments.length === 0) return false;
  const stalePass = stalePassIn(moments);
  const lastRun = moments.findLastIndex(({ kind }) => kind === "run");
  const rows = moments.map((moment, index) => {
    const state = { isUntested: index >= stalePass, isExplained: index === stalePass || index === lastRun };
    return row(moment, time(moment.at, moments[index - 1]?.at ?? review.bundle.created_at), state);
  });
  // The last run stays in sight, however much came after it.
  const hidden = Math.min(rows.length - OPEN_MOMENTS, stalePass, lastRun === -1 ? rows.length : lastRun);
  const folded = hidden > 2 ? hidden : 0;
  const moved = movedSinceHandoff(review) && " The head under review is another tree.";
  return html`<section id="timeline">
    <h2>Timeline</h2>
    ${overview(moments, stalePass)}
    ${folded > 0 && html`<details><summary>${plural(folded, "earlier step")}</summary><ol class="rail">${rows.slice(0, folded)}</ol></details>`}
    <ol class="rail">${rows.slice(folded)}
      <li class="end">${time(review.bundle.created_at, moments.at(-1)?.at)}<div><b>Handoff</b><p>${describeStop(review.bundle)}${moved}</p></div></li>
    </ol>
    <p class="aside">Times are UTC. A file is shown at the time of its last edit.</p>
  </section>`;
}

/** Where the last pass stands if it no longer holds; else past the end. */
function stalePassIn(moments: readonly Moment[]): number {
  const index = moments.findLastIndex((moment) => moment.kind === "run" && moment.check.run.outcome === "passed");
  const last = moments[index];
  return last?.kind === "run" && last.check.run.validity === "stale" ? index : moments.length;
}

/** The whole session at a glance: one lane for each kind, and a band over all that no pass covers. */
function overview(moments: readonly Moment[], stalePass: number): Html {
  const x = (index: number): number => Math.round(((index + 0.5) / moments.length) * 10_000) / 100;
  const radius = moments.length > 60 ? 2.5 : moments.length > 24 ? 4 : 6;
  const isStale = stalePass < moments.length;
  const band = html`<rect class="band" x="${x(stalePass)}%" width="${(100 - x(stalePass)).toFixed(2)}%" height="76" rx="4"/>`;
  return html`<figure class="overview">
    <div aria-hidden="true"><span>Prompts</span><span>Edits</span><span>Tests</span></div>
    <svg height="76" role="img" aria-label="The order of the prompts, edits and test runs that are listed below">
      ${isStale && band}
      ${Object.values(LANES).map((y) => html`<line x1="0" x2="100%" y1="${y}" y2="${y}"/>`)}
      ${moments.map((moment, index) => moment.kind !== "calls" && html`<circle class="${classOf(moment, index >= stalePass)}" cx="${x(index)}%" cy="${LANES[moment.kind]}" r="${radius}"/>`)}
    </svg>
    ${isStale && html`<figcaption>Shaded: work since the last pass</figcaption>`}
  </figure>`;
}

function row(moment: Moment, when: Html, state: RowState): Html {
  const { isUntested } = state;
  const classes = `${classOf(moment, isUntested)}${isUntested ? " untested" : ""}`;
  return html`<li class="${classes}">${when}<div>${body(moment, state)}</div></li>`;
}

function body(moment: Moment, { isUntested, isExplained }: RowState): Html {
  if (moment.kind === "prompt") {
    const { by, text, author } = moment.statement;
    const whose = author !== undefined && html` <small>from ${phrase(authorName(author))}</small>`;
    return html`<b>${by === "user" ? "Prompt" : "Request"}</b>${whose}<p dir="auto">${oneLine(text, 110)}</p>`;
  }
  if (moment.kind === "edits") {
    const { files } = moment;
    const more = files.length > NAMED_FILES && ` and ${files.length - NAMED_FILES} more`;
    return html`<b>Edited ${plural(files.length, "file")}</b>${isUntested && html` <span class="tag doubt">after the last pass</span>`}
      <p>${files.slice(0, NAMED_FILES).map(({ path }) => html`<code>${oneLine(path, 120)}</code> `)}${more}</p>`;
  }
  if (moment.kind === "calls") return callsBody(moment.calls);
  const { check, isLatest, times } = moment;
  const repeats = times > 1 && html` <small>${times} runs</small>`;
  if (!isLatest && !isUntested) return html`<b>${outcomeOf(check)}</b> ${phrase(check.command)}${repeats}`;
  return html`<span class="tag ${check.tone}">${check.verdict}</span> ${phrase(check.command)}${repeats}${isExplained && check.tree !== "" && html`<p>${phrase(check.tree)}</p>`}`;
}

function callsBody(calls: readonly Call[]): Html {
  const all = describeCalls(calls);
  const errors = calls.findLast(({ command }) => command?.errors)?.command?.errors;
  const more = all.length > NAMED_CALLS && html` <small>the last ${NAMED_CALLS} are shown</small>`;
  return html`<b>${plural(calls.length, "call")}</b>${more}${all.slice(-NAMED_CALLS).map((call) => html`<p>${phrase(call)}</p>`)}
    ${errors !== undefined && html`<p><code>${oneLine(errors, 300)}</code></p>`}`;
}

function outcomeOf({ run: { outcome } }: Check): string {
  return outcome === "passed" ? "Passed" : outcome === "failed" ? "Failed" : "Result unknown";
}

function classOf(moment: Moment, isUntested: boolean): string {
  if (moment.kind !== "run") return moment.kind === "edits" && isUntested ? "edits doubt" : moment.kind;
  const { check, isLatest } = moment;
  // A run that a later one replaced is history, and its staleness is no news.
  const tone: Tone = isLatest || isUntested || check.tone === "bad" ? check.tone : "plain";
  return `run ${tone}`;
}

/** With its date only where the day changes. */
function time(at: string | undefined, previous: string | undefined): Html {
  if (!at) return html`<span></span>`;
  const text = clockTime(at, previous ?? at).replace(/^\d{4}-| UTC$/g, "");
  return html`<time datetime="${at}">${text}</time>`;
}

/** Prompts, edits, test runs and the last turn's other calls, in order. A bundle keeps only each file's last edit. */
export function timelineOf(review: Review): Moment[] {
  const { bundle } = review;
  const standing = standingOf(bundle, review.target.tree);
  const latest = new Set(standing.latest);
  const prompts = requestsOf(bundle).map((statement): [Ordered, Moment] => [
    statement,
    { kind: "prompt", at: statement.at, statement },
  ]);
  const edits = bundle.files
    .filter(({ from }) => !from)
    .map((file): [Ordered, Moment] => [file, { kind: "edits", at: file.at, files: [file] }]);
  const runs = standing.runs.map((run): [Ordered, Moment] => [
    run,
    { kind: "run", at: run.at, check: checkUnderReview(run, review), isLatest: latest.has(run), times: 1 },
  ]);
  const merged = merge(
    merge(
      prompts,
      [...edits, ...lastCallsOf(bundle)].toSorted(([a], [b]) => compare(a, b)),
    ),
    runs,
  );
  return joinNeighbours(merged.map(([, moment]) => moment));
}

/** Edits that were applied and test runs have moments of their own. */
function lastCallsOf(bundle: Bundle): [Ordered, Moment][] {
  const turn = bundle.turns && turnAtWork(turnsOf(bundle));
  return (turn ? callsOf(bundle, turn) : [])
    .filter(({ seq, run, isEdit }) => !run && !isEdit && !bundle.files.some((file) => file.seq === seq && !file.from))
    .map((call) => [
      { seq: call.seq, at: call.command?.at },
      { kind: "calls", at: call.command?.at, calls: [call] },
    ]);
}

/** Each list keeps its own order, which is more reliable than any clock. On a tie the first list goes first. */
function merge(first: [Ordered, Moment][], second: [Ordered, Moment][]): [Ordered, Moment][] {
  const merged: [Ordered, Moment][] = [];
  let taken = 0;
  for (const entry of second) {
    for (let next = first[taken]; next && compare(next[0], entry[0]) <= 0; next = first[++taken]) merged.push(next);
    merged.push(entry);
  }
  return merged.concat(first.slice(taken));
}

/** `seq` counts within one session; between sessions, and for runs outside any, only the time can tell. */
function compare(a: Ordered, b: Ordered): number {
  if (a.from === b.from && a.seq !== undefined && b.seq !== undefined) return a.seq - b.seq;
  if (a.at && b.at) return Date.parse(a.at) - Date.parse(b.at);
  return Number(!a.from) - Number(!b.from);
}

function joinNeighbours(moments: Moment[]): Moment[] {
  const joined: Moment[] = [];
  for (const moment of moments) {
    const last = joined.at(-1);
    if (last?.kind === "edits" && moment.kind === "edits") {
      last.files.push(...moment.files);
    } else if (last?.kind === "calls" && moment.kind === "calls") {
      last.calls.push(...moment.calls);
    } else if (
      last?.kind === "run" &&
      moment.kind === "run" &&
      !last.isLatest &&
      last.check.run.author === moment.check.run.author &&
      isRepeat(last.check.run, moment.check.run)
    ) {
      Object.assign(last, { ...moment, times: last.times + 1 });
    } else {
      joined.push(moment);
    }
  }
  return joined;
}

function isRepeat(one: TestRun, other: TestRun): boolean {
  return checkOf(one) === checkOf(other) && one.outcome === other.outcome;
}
