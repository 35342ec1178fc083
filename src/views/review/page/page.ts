import { createHash } from "node:crypto";
import { oneLine, plural, shortId } from "../../../base/text.ts";
import type { Statement } from "../../../core/bundle/schema.ts";
import { pointsOf } from "../attention.ts";
import { type Check, describeNoChecks, describeRequired, latestChecks, SELF_REPORTED } from "../checks.ts";
import { withoutEmailAddresses } from "../masking.ts";
import type { DiffFile, Review } from "../model.ts";
import { claimsOf, constraintsOf, decisionsOf, type Quotation, quotationOf } from "../statements.ts";
import {
  describeChainGap,
  describeDiff,
  describeLink,
  describeOrigin,
  describeTarget,
  describeWork,
  explainUnaccounted,
  gapsOf,
  NAMED,
  overallVerdict,
} from "../summary.ts";
import { accountOf, changedFiles, type Request, splitRequests, type Task, type Work } from "../tasks.ts";
import { Html, html, phrase } from "./html.ts";
import { STYLE } from "./style.ts";
import { timelineSection } from "./timeline.ts";

/** How much of each list is in sight before a reader opens the rest. */
const OPEN = { decisions: 4, constraints: 6, files: 12, checks: 3, links: 6 };
const LONG = { characters: 700, lines: 12 };
const BAR_BLOCKS = 5;

/** The review as one file that runs nothing and loads nothing. Its policy would stop both if escaping ever failed. */
export function renderReviewPage(unmasked: Review): string {
  const review = withoutEmailAddresses(unmasked);
  const [first, ...later] = accountOf(review).tasks;
  const title = `${first?.title}${later.length > 0 ? `, and ${plural(later.length, "more task")}` : ""}`;
  const { tone, text } = overallVerdict(review);
  const cautions = pointsOf(review).map((point) => html`<li>${phrase(point.text)}</li>`);
  const timeline = timelineSection(review);
  const styleHash = createHash("sha256").update(STYLE).digest("base64");
  const policy = `default-src 'none'; style-src 'sha256-${styleHash}'; base-uri 'none'; form-action 'none'`;
  return html`<!doctype html>
    <html lang="en">
    <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <meta name="referrer" content="no-referrer">
    <title>Review: ${title}</title>
    <style>${new Html(STYLE)}</style>
    </head>
    <body>
    <header>
      <div class="kind">Handoff review</div>
      <h1 dir="auto">${title}</h1>
      <p>${phrase(describeTarget(review))}</p>
      <div class="verdict ${tone}"><strong>${text}</strong>${cautions.length > 0 && html`<ul>${cautions}</ul>`}</div>
    </header>
    <main>
      <div>${requestsSection(review)}${changesSection(review)}${checksSection(review)}</div>
      <div>${timeline && review.sessions.length > 1 && html`<p class="aside">The timeline is that of handoff <code>${shortId(review.bundle.id)}</code> alone.</p>`}${timeline}</div>
      ${chainSection(review)}${gapsSection(review)}
      ${narrativeSection(review)}
    </main>
    </body>
    </html>`.markup;
}

function requestsSection(review: Review): Html {
  const { tasks, unaccounted } = accountOf(review);
  const tips = tasks.flatMap((task) => task.tips);
  const said = (statements: Statement[]) => statements.map((statement) => quoted(quotationOf(statement, "user")));
  const [constraints, decisions] = [said(constraintsOf(tips)), said(tips.flatMap(decisionsOf))];
  const strays = workList(unaccounted, NAMED.unaccounted);
  return html`<section id="requests">
    <h2>What was asked</h2>
    ${tasks.map((task, index) => html`${tasks.length > 1 && html`<h4 dir="auto">Task ${index + 1}: ${task.title}</h4>`}${taskRows(task)}`)}
    ${strays && html`<h3>Changes that no session accounts for</h3><p class="aside">${explainUnaccounted(review)}</p>${strays}`}
    ${constraints.length > 0 && html`<h3>Constraints</h3><div class="constraints">${partlyFolded(constraints, OPEN.constraints)}</div>`}
    ${decisions.length > 0 && html`<h3>Decisions</h3>${partlyFolded(decisions, OPEN.decisions)}`}
  </section>`;
}

function taskRows(task: Task): Html {
  const { inSight, others } = splitRequests(task);
  const row = (request: Request) => html`${quoted(request.quotation)}${workList(request)}`;
  const work = workList(task);
  return html`<p class="aside">${phrase(describeOrigin(task))}</p>
    ${inSight.length > 0 ? inSight.map(row) : html`<p class="aside">The handoff holds no request.</p>`}
    ${others.length > 0 && html`<details><summary>${plural(others.length, "other message")}</summary>${others.map(row)}</details>`}
    ${work && html`<p class="aside from">From this task:</p>${work}`}`;
}

function workList(work: Work, most?: number): Html | false {
  const lines = describeWork(work, most).map((line) => html`<li>${phrase(line)}</li>`);
  return lines.length > 0 && html`<ul class="work aside">${lines}</ul>`;
}

function changesSection(review: Review): Html {
  return html`<section id="changes">
    <h2>Changes</h2>
    <p class="aside">${phrase(describeDiff(review))}</p>
    ${partlyFolded(changedFiles(review).map(fileRow), OPEN.files)}
  </section>`;
}

function checksSection(review: Review): Html {
  const checks = latestChecks(review);
  const required = review.required.map((check) => {
    const isMet = check.state === "met";
    return html`<div class="check"><span class="tag ${isMet ? "good" : "bad"}">Required</span> ${phrase(describeRequired(check))}</div>`;
  });
  return html`<section id="checks">
    <h2>Checks</h2>
    <p class="aside">${checks.length > 0 ? SELF_REPORTED : describeNoChecks(review)}</p>
    ${required}${partlyFolded(checks.map(checkRow), OPEN.checks)}
  </section>`;
}

function chainSection(review: Review): Html {
  const gap = describeChainGap(review);
  const links = review.chain
    .toReversed()
    .map((link) => html`<div class="link">${phrase(describeLink(link, review))}</div>`);
  return html`<section id="chain">
    <h2>Handoffs of ${accountOf(review).tasks.length > 1 ? "the task to take over" : "this task"}</h2>
    ${partlyFolded(links, OPEN.links)}
    ${gap && html`<p class="aside">${phrase(gap)}</p>`}
    ${review.takeOver && html`<h3>Take over</h3><pre class="command">${review.takeOver}</pre>`}
  </section>`;
}

function gapsSection(review: Review): Html | false {
  const gaps = gapsOf(review).map((gap) => html`<li>${phrase(gap)}</li>`);
  return gaps.length > 0 && html`<section id="gaps"><h2>Left out</h2><ul class="aside">${gaps}</ul></section>`;
}

function narrativeSection(review: Review): Html | false {
  const { tasks } = accountOf(review);
  const claims = tasks.flatMap(({ tips }, index) =>
    tips
      .flatMap(claimsOf)
      .map(
        ({ heading, quotations }) =>
          html`<h3>${tasks.length > 1 && `Task ${index + 1}: `}${heading}</h3>${quotations.map(quoted)}`,
      ),
  );
  return (
    claims.length > 0 &&
    html`<details id="narrative"><summary>The agent's narrative <span class="tag plain">claims, not evidence</span></summary>${claims}</details>`
  );
}

function partlyFolded(rows: Html[], open: number): Html {
  if (rows.length <= open + 1) return html`${rows}`;
  return html`${rows.slice(0, open)}<details><summary>${rows.length - open} more</summary>${rows.slice(open)}</details>`;
}

function quoted({ label, text, question }: Quotation): Html {
  const words = text.trim();
  const isLong = words.length > LONG.characters || words.split("\n").length > LONG.lines;
  const whole = html`<p dir="auto">${words}</p>`;
  return html`<blockquote>
    ${question !== null && html`<p class="question" dir="auto"><b>Agent:</b> ${question}</p>`}
    ${label && html`<cite>${phrase(label)}</cite>`}
    ${isLong ? html`<details class="long"><summary><span dir="auto">${oneLine(words, LONG.characters / 2)}</span></summary>${whole}</details>` : whole}
  </blockquote>`;
}

function fileRow({ path, from, lines, uncommitted }: DiffFile): Html {
  const counts =
    lines && html`<span class="counts"><ins>+${lines.added}</ins> <del>−${lines.removed}</del>${bar(lines)}</span>`;
  return html`<div class="file"><span><code>${from !== null && `${from} → `}${path}</code>${uncommitted && html` <small>uncommitted</small>`}</span>${counts}</div>`;
}

function bar({ added, removed }: NonNullable<DiffFile["lines"]>): Html {
  const filled = Math.min(BAR_BLOCKS, added + removed);
  const green = filled && Math.round((filled * added) / (added + removed));
  const blocks = Array.from({ length: BAR_BLOCKS }, (_, at) => (at < green ? "good" : at < filled ? "bad" : "none"));
  return html`<span class="bar" aria-hidden="true">${blocks.map((tone) => html`<i class="${tone}"></i>`)}</span>`;
}

function checkRow({ run, tone, verdict, command, tree }: Check): Html {
  const [counts = "", ...details] = run.summary.split("\n");
  return html`<div class="check">
    <span class="tag ${tone}">${verdict}</span> ${phrase(command)} <small>${oneLine(counts, 120)}</small>
    ${tree !== "" && html`<p>${phrase(tree)}</p>`}
    ${details.length > 0 && html`<pre>${details.join("\n")}</pre>`}
  </div>`;
}
