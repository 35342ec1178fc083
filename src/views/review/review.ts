import { clipMiddle } from "../../base/clip.ts";
import { BRIEF_BYTES } from "../../base/limits.ts";
import { byteLength, plural } from "../../base/text.ts";
import type { Statement } from "../../core/bundle/schema.ts";
import { commandHint } from "../command-hint.ts";
import { type Block, type Item, layOut } from "../layout.ts";
import { code } from "../markdown.ts";
import { limitsOf, type Point, pointsOf } from "./attention.ts";
import {
  type Check,
  countRequired,
  describeNoChecks,
  describeRequired,
  latestChecks,
  SELF_REPORTED,
  shortObject,
} from "./checks.ts";
import { withoutEmailAddresses } from "./masking.ts";
import type { DiffFile, Review } from "./model.ts";
import { prose, proseQuote } from "./prose.ts";
import { countSignatures } from "./signatures.ts";
import { claimsOf, constraintsOf, decisionsOf, type Quotation, quotationOf } from "./statements.ts";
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
} from "./summary.ts";
import { accountOf, changedFiles, type Request, splitRequests, type Task } from "./tasks.ts";

const MARKS: Record<Point["tone"], string> = { good: "✅", bad: "❌", doubt: "⚠️", plain: "❔", look: "👀" };
const NARRATIVE = "The agent's narrative (claims, not evidence)";
const FOLD_END = "\n\n</details>";
/** The part of the room that the narrative may take from the rest. */
const NARRATIVE_SHARE = 0.15;
/** Past this, a message is a pasted log. */
const LONGEST_QUOTE = 4000;
/** A longer list is folded. */
const OPEN = { files: 12, checks: 3, statements: 4 };
const WORDLESS =
  "The handoffs are encrypted, so this holds none of their words. `git handoff show --view review` does.";

/** The review in Markdown that is safe to post on a forge: what to look at, the tasks, the evidence, then the claims. */
export function renderReviewMarkdown(unmasked: Review, maxBytes = BRIEF_BYTES): string {
  const review = withoutEmailAddresses(unmasked);
  const fuller = commandHint("show", review.bundle, review.location ?? {}, "--format", "html");
  const cutNote = `This review was cut to fit. ${fuller} gives all of it.`;
  const verdict = verdictLine(review);
  const foldStart = `${foldHeading(NARRATIVE)}\n`;
  const room = maxBytes - byteLength(`${verdict}${foldStart}${FOLD_END}${cutNote}${"\n\n".repeat(3)}\n`);

  // The first screen is served first, whatever that leaves for the rest.
  const opening = layOut(openingBlocks(review), room);
  const rest = room - byteLength(opening.text) - "\n\n".length;
  const claims = claimBlocks(review);
  const reserved = byteLength(layOut(claims, Math.floor(rest * NARRATIVE_SHARE)).text);
  const facts = layOut(factBlocks(review), rest - reserved);
  const narrative = layOut(claims, rest - byteLength(facts.text));
  const isCut = opening.isCut || facts.isCut || narrative.isCut;
  return [verdict, opening.text, facts.text, narrative.text && foldStart + narrative.text + FOLD_END, isCut && cutNote]
    .filter(Boolean)
    .join("\n\n");
}

/** Only what the diff and the verdict show: none of anyone's words, titles or commands, and nothing of a session. */
export function renderWordlessReview(unmasked: Review, maxBytes: number): string {
  const review = withoutEmailAddresses(unmasked);
  const { target, diff, takeOver } = review;
  const head = [
    verdictLine(review),
    [...countRequired(review), ...countSignatures(review), ...limitsOf(review)].map((line) => `- ${line}`).join("\n"),
    [target.commit && `Under review: commit ${shortObject(target.commit)}.`, SELF_REPORTED].filter(Boolean).join(" "),
    WORDLESS,
    takeOver && `Take over with ${code(takeOver, 600)}`,
  ]
    .filter(Boolean)
    .join("\n\n");
  const changes = layOut(diff ? [changesBlock(review)] : [], maxBytes - byteLength(`${head}\n\n`));
  return `${head}\n\n${changes.text}`.trimEnd();
}

function verdictLine(review: Review): string {
  const { tone, text } = overallVerdict(review);
  return `${MARKS[tone]} **${text}**`;
}

function openingBlocks(review: Review): Block[] {
  const points = pointsOf(review).map(({ tone, text }) => `${MARKS[tone]} ${text}`);
  return [list("", points, 0, 1), { heading: "", items: [() => describeTarget(review)], priority: 1, share: 0.1 }];
}

function factBlocks(review: Review): Block[] {
  const { required, chain, takeOver } = review;
  const { tasks, unaccounted } = accountOf(review);
  const tips = tasks.flatMap((task) => task.tips);
  const checks = latestChecks(review);
  // The first screen has named the failures.
  const inSight =
    checks.length > OPEN.checks ? checks.filter(({ tone }) => tone !== "bad").slice(0, OPEN.checks) : checks;
  const others = checks.filter((check) => !inSight.includes(check));
  const requiredLines = required.map(
    (check) => `${MARKS[check.state === "met" ? "good" : "bad"]} ${describeRequired(check)}`,
  );
  const links = [...chain.map((link) => describeLink(link, review)), describeChainGap(review) ?? ""].filter(Boolean);
  const chainHeading = `Handoffs of ${tasks.length > 1 ? "the task to take over" : "this task"}`;
  return [
    ...tasks.flatMap((task, index) => taskBlocks(task, index, tasks.length)),
    list(
      `### Changes that no session accounts for\n${explainUnaccounted(review)}\n`,
      describeWork(unaccounted, NAMED.unaccounted),
      3,
      0.04,
    ),
    { ...statementsBlock("Constraints", constraintsOf(tips)), priority: 4, share: 0.1, prefer: "ends" },
    { ...statementsBlock("Decisions", tips.flatMap(decisionsOf)), priority: 6, share: 0.05, prefer: "latest" },
    changesBlock(review),
    list("### Required checks (self-reported)", requiredLines, 0, 0.1),
    listAfter(
      "### Checks",
      checks.length > 0 ? SELF_REPORTED : describeNoChecks(review),
      inSight.map(checkLine),
      2,
      0.05,
    ),
    folded(list(plural(others.length, inSight.length > 0 ? "more check" : "check"), others.map(checkLine), 2, 0.1)),
    { heading: "", items: takeOver ? [() => `Take over with ${code(takeOver, 600)}`] : [], priority: 1, share: 0.02 },
    { ...folded(list(chainHeading, links, 7, 0.04)), prefer: "latest" },
    folded(list("Left out", gapsOf(review), 8, 0.04)),
  ];
}

function taskBlocks(task: Task, index: number, count: number): Block[] {
  const { inSight, others } = splitRequests(task);
  const title = count > 1 ? `Task ${index + 1} of ${count}: ${prose(task.title)}` : "What was asked";
  const work = describeWork(task);
  const items = inSight.length > 0 ? inSight.map(requestItem) : [() => "The handoff holds no request."];
  const share = (whole: number): number => whole / count;
  return [
    {
      heading: `### ${title}\n${describeOrigin(task)}\n`,
      items,
      footer: work.length > 0 ? `\n\nFrom this task:\n${bullets(work)}` : "",
      priority: 3,
      share: share(0.3),
      prefer: "ends",
    },
    folded({
      heading: plural(others.length, "other message"),
      items: others.map(requestItem),
      priority: 6,
      share: share(0.1),
      prefer: "ends",
    }),
  ];
}

function requestItem(request: Request): Item {
  const words = quoted(request.quotation);
  const work = bullets(describeWork(request));
  return (keep) => (work ? `${words(keep)}\n\n${work}` : words(keep));
}

function statementsBlock(name: string, statements: Statement[]): Omit<Block, "priority" | "share"> {
  const items = statements.map((statement) => quoted(quotationOf(statement, "user")));
  if (items.length <= OPEN.statements) return { heading: `### ${name}`, items };
  return { heading: foldHeading(`${name} (${items.length})`), items, footer: FOLD_END };
}

function changesBlock(review: Review): Block {
  const lines = changedFiles(review).map(fileLine);
  if (lines.length <= OPEN.files) return listAfter("### Changes", describeDiff(review), lines, 5, 0.15);
  return {
    ...list(`### Changes\n${describeDiff(review)}\n\n${foldHeading("Files")}`, lines, 5, 0.15),
    footer: FOLD_END,
  };
}

function claimBlocks(review: Review): Block[] {
  const { tasks } = accountOf(review);
  return tasks.flatMap(({ tips }, index) =>
    tips.flatMap(claimsOf).map(
      ({ heading, quotations }, priority): Block => ({
        heading: `#### ${tasks.length > 1 ? `Task ${index + 1}: ` : ""}${heading}`,
        items: quotations.map(quoted),
        priority,
        share: 0.15 / tasks.length,
        prefer: "latest",
      }),
    ),
  );
}

function foldHeading(summary: string): string {
  return `<details>\n<summary>${summary}</summary>\n`;
}

function folded(block: Block): Block {
  return { ...block, heading: foldHeading(block.heading), footer: FOLD_END };
}

function bullets(lines: string[]): string {
  return lines.map((line) => `- ${line}`).join("\n");
}

function list(heading: string, lines: string[], priority: number, share: number): Block {
  return { heading, items: lines.map((line) => () => `- ${line}`), priority, share, separator: "\n" };
}

/** A list under a sentence, which is shown even if the list is empty. */
function listAfter(heading: string, sentence: string, lines: string[], priority: number, share: number): Block {
  if (lines.length === 0) return { heading, items: [() => sentence], priority, share };
  return list(`${heading}\n${sentence}\n`, lines, priority, share);
}

function quoted({ label, text, question }: Quotation): Item {
  return (keep) => {
    const words = proseQuote(clipMiddle(text, Math.min(keep, LONGEST_QUOTE)));
    const answer = question && `${label ? `${label}, in` : "In"} answer to the agent's “${prose(question)}”`;
    return answer || label ? `${answer || label}:\n${words}` : words;
  };
}

function fileLine({ path, from, lines, uncommitted }: DiffFile): string {
  const name = from === null ? code(path) : `${code(from)} → ${code(path)}`;
  return [name, lines && `+${lines.added} −${lines.removed}`, uncommitted && "(uncommitted)"].filter(Boolean).join(" ");
}

function checkLine({ run, tone, verdict, command, tree }: Check): string {
  const counts = prose(run.summary.split("\n", 1)[0] ?? "", 80);
  return `${MARKS[tone]} **${verdict}:** ${command}${counts && ` (${counts})`}. ${tree}`.trimEnd();
}
