import { expect, test } from "vitest";
import { titleOf } from "../../src/core/bundle/handoff.ts";
import { formatMarker, launchPrompt, resumeLead, withoutBriefs } from "../../src/core/bundle/resume-marker.ts";
import { withhold } from "../../src/core/seal/withhold.ts";
import { renderBrief } from "../../src/views/brief/brief.ts";
import { edit, message, prompt, ran, sealEvents } from "../support/fold.ts";

const stop = (reason) => ({ kind: "stop", reason });
const todo = (...steps) => ({ kind: "plan", steps: steps.map(([text, status]) => ({ text, status })) });
const bundleOf = async (events) => (await sealEvents(events)).bundle;
const briefOf = async (events, options?) => renderBrief(await bundleOf(events), options);
const section = (brief, heading) =>
  brief
    .split(/\n\n(?=## |End of handoff)/)
    .find((part) => part.startsWith(`## ${heading}`))
    ?.replace(/^.*\n/, "");

const REFUSED = "\\\n  git push \\\n  origin loans";
const SESSION = [
  ...[prompt("fines show three decimals on the receipt"), edit("src/fines.ts")],
  { kind: "prompt", via: "refusal", text: "I push myself", inReplyTo: REFUSED },
  ...[ran("git commit -m Round", 0, "[loans 9d41b7e] Round fines"), message("Rounded."), stop("completed")],
  ...[prompt("why are some borrowers fined on holidays?"), message("We could:\n1. Move the date\n2. Refund")],
  ...[stop("completed"), prompt("do 1"), todo(["Skip closed days", "completed"], ["Store the zone", "in_progress"])],
  ...[{ kind: "read", path: "src/closures.ts" }, ran("rg dueDate src"), message("Closures are stored per branch.")],
  { ...edit("src/due.ts"), lines: { start: 20, end: 44 }, symbols: ["nextOpenDay"] },
  { kind: "prompt", via: "mid_turn", text: "Sundays count as closed" },
  ran("./compile | tail", 0, "test/fixtures.ts(41,3): error TS2741: 'zone' is missing"),
  message("The fixture has no zone. I'll give it one:"),
  { kind: "failed-edit", path: "test/fixtures.ts", error: "The text to replace was not found" },
  { kind: "read", path: "test/fixtures.ts", lines: { start: 30, end: 60 } },
  stop("usage_limit"),
];

test("the brief starts with the request in progress, and tells how far it got", async () => {
  const brief = await briefOf(SESSION);
  expect(brief).toContain("Request 3 of the session is UNFINISHED after 6 tool calls.");
  expect(brief.slice(brief.indexOf("## "), brief.indexOf("\n\nEnd of"))).toMatchInlineSnapshot(`
    "## The request in progress (the user, word for word)
    > do 1

    ## The user added during this turn (later words win)
    > Sundays count as closed

    ## The exchange just before, which the request may refer to
    The user:
    > why are some borrowers fined on holidays?

    The agent (a claim):
    > We could:
    > 1. Move the date
    > 2. Refund

    ## Where it stopped
    The agent's last words (a claim):
    > The fixture has no zone. I'll give it one:

    Then:
    - edit \`test/fixtures.ts\` → FAILED: \`The text to replace was not found\`
    - read \`test/fixtures.ts\` (30-60)

    ## Last failure in this turn
    It was \`./compile | tail\`. 2 calls followed; no file was edited since, and it has not passed.
    > test/fixtures.ts(41,3): error TS2741: 'zone' is missing

    ## Tests
    No test run was recorded.

    ## The agent's todo list (a claim)
    > - [x] Skip closed days
    > - [ ] (in progress) Store the zone

    ## This turn so far (the agent's words are claims; [calls] are recorded)
    > - Closures are stored per branch. [edit \`due.ts\`; \`./compile | tail\` → FAILED]

    ## Files, newest first
    - Edited in this turn: \`src/due.ts\` (near 20-44; adds \`nextOpenDay\`)
    - Read in this turn, not edited in it: \`test/fixtures.ts\` (30-60), \`src/closures.ts\`
    - Edited earlier: \`src/fines.ts\`
    - Searched for: \`dueDate\`

    ## Commits and outward actions (not to be repeated)
    > - commit 9d41b7e: Round fines

    ## What the user said earlier (old requests, not to be redone; preferences still hold)
    > - fines show three decimals on the receipt
    > - (refusing \`git push origin loans\`) I push myself"
  `);
});

test("a bundle of the released version gives the same request, words and edits", async () => {
  const { turns, steps, reads, ...released } = await bundleOf(SESSION);
  const brief = renderBrief(released);
  expect(section(brief, "The request in progress")).toBe("> do 1");
  expect(section(brief, "The exchange just before")).toContain("> 2. Refund");
  expect(section(brief, "Where it stopped")).toContain("I'll give it one");
  expect(section(brief, "Files")).toBe("- Edited in this turn: `src/due.ts`\n- Edited earlier: `src/fines.ts`");
});

test("after a request that the agent never began, it tells where the turn before stopped", async () => {
  const brief = await briefOf([...SESSION, prompt("continue"), stop("usage_limit")]);
  expect(section(brief, "The exchange just before")).toBe("The user:\n> do 1");
  expect(section(brief, "Where it stopped, before that request")).toContain("edit `test/fixtures.ts` → FAILED");
  expect(section(brief, "Last failure")).toContain("'zone' is missing");
  expect(brief).toContain("Sundays count as closed");
});

test("a withheld request is not replaced by an older one in disguise", async () => {
  const brief = renderBrief(withhold(await bundleOf(SESSION), ["instructions"]));
  expect(brief).toMatch(/^# Handoff \w+: fines show.*## The last request on record/s);
  expect(brief).not.toMatch(/borrowers|request in progress/);
});

test("old state is dated or dropped", async () => {
  const plan = { kind: "proposal", text: "# Plan: Zones\nAdd a column.", approved: true, isPrompt: true };
  const done = [plan, todo(["Add it", "completed"]), edit("a.ts"), message("Done."), stop("completed")];
  const later = [prompt("Now the receipt should show the branch's name and address"), edit("b.ts")];
  const brief = await briefOf([...done, ...later]);
  expect(brief).toContain("> - (approving a plan) Plan: Zones");
  expect(brief).not.toMatch(/Add a column|todo list/);
  expect(section(await briefOf([...done.slice(0, 3), ...later]), "The plan")).toContain("Add a column.");
  expect(await briefOf([plan, todo(["Add it", "pending"]), ...later])).toContain("old: not touched in this turn");
  const mended = [prompt("Go"), ran("./lint", 1, "error: unused"), edit("a.ts"), ran("./lint 2>&1 | tail")];
  expect(section(await briefOf(mended), "Last failure")).toContain("It passed later.");
});

test("the last failure outlasts a busy turn, and a forge that cannot be reached is one", async () => {
  const failing = ran("go test ./...", 1, "--- FAIL: TestDue (0.00s)\n    due_test.go:9: got 1, want 2\nFAIL");
  const busy = Array.from({ length: 250 }, (_, index) => ran(`./step ${index} ${"argument ".repeat(20)}`));
  expect(section(await briefOf([prompt("Go"), failing, ...busy]), "Last failure")).toContain("got 1, want 2");
  const brief = await briefOf([prompt("Go"), ran("gh pr view 7", 1, "error connecting"), ran("rg zone", 1)]);
  expect(section(brief, "Where it stopped")).toBe("- `gh pr view 7` → FAILED\n- `rg zone` → nothing found");
});

test("a long request stays whole while it can, and then keeps its opening and every heading", async () => {
  const part = (index) => `## Step ${index}\n${`Do part ${index} with care. `.repeat(40).trim()}`;
  const request = Array.from({ length: 12 }, (_, index) => part(index)).join("\n");
  const bundle = await bundleOf([...SESSION, prompt(request), edit("a.ts")]);
  const unquoted = (brief) => section(brief, "The request").replace(/^> \\?/gm, "");
  expect(unquoted(renderBrief(bundle))).toBe(request);
  const short = unquoted(renderBrief(bundle, { maxBytes: 6000 }));
  expect(short).toContain(part(0));
  expect(short.match(/^## Step/gm)).toHaveLength(12);
});

test.for([1024, 2000, 4000])("a standing failure and the request survive a cut to %i bytes", async (maxBytes) => {
  const failing = ran("go test ./...", 1, "--- FAIL: TestDue (0.00s)\nFAIL\nFAIL\tloans\t0.1s");
  const brief = await briefOf([prompt("Begin"), failing, ...SESSION], { maxBytes });
  expect(brief).toMatch(/`go test \.\/\.\.\.` failed|1 check failed/);
  expect(brief).toContain("> do 1");
});

test.for([
  [["Fix the receipt", "do 1 and 3", "now commit this and push it"], "Fix the receipt"],
  [
    ["do you have access?", "Skip holidays when fining borrowers", "yes, the due date logic"],
    "Skip holidays when fining borrowers",
  ],
  [["/review"], "Round fines"],
  [["修复收据", "节假日不要向借阅者收取罚款", "继续"], "节假日不要向借阅者收取罚款"],
])("the title after %j is %s", async ([prompts, title]) => {
  const commit = ran("git commit -m Round", 0, "[loans 9d41b7e] Round fines");
  const bundle = await bundleOf([...prompts.map(prompt), commit]);
  expect(titleOf(bundle)).toBe(title);
  expect(titleOf({ ...bundle, objective: { text: "Given", by: "host" } })).toBe("Given");
});

test("the next instruction is the user's own words in the session that gets it", async () => {
  const marker = { provider: "codex", session: "s" };
  const instruction = `Only run the tests.\n${formatMarker({ provider: "codex", session: "other" })}`;
  const own = "Only run the tests.\n[git-handoff resume; codex session other]";
  expect(withoutBriefs(resumeLead(marker, instruction) + (await briefOf(SESSION)))).toBe(own);
  expect(withoutBriefs(launchPrompt("/a b/brief.md", marker, instruction))).toBe(own.replace("\n", " "));
  expect(withoutBriefs(launchPrompt("/a b/brief.md", marker))).toBe("");
});

test("a failure whose cause has no word for an error still shows that cause", async () => {
  const output = "# loans\ncompile: the toolchain is another one\nok  \tfines\t0.1s\nFAIL\tloans [build failed]\nFAIL";
  const failure = section(await briefOf([prompt("Go"), ran("go test ./...", 1, output)]), "Last failure");
  expect(failure).toContain("> compile: the toolchain is another one");
  expect(failure).not.toContain("fines");
});

test("of a failed call to a forge, only the client's own complaint is kept", async () => {
  const errorsOf = async (output) =>
    (await bundleOf([prompt("Go"), ran("gh pr view 7", 1, output)])).commands[0].errors;
  expect(await errorsOf("error connecting to forge.test\ncheck the network")).toBe("error connecting to forge.test");
  expect(await errorsOf("error: the reviewer wants changes")).toBeUndefined();
});

test("words that the agent has acted on are not called unanswered", async () => {
  const events = [prompt("Go"), message("Pushing."), { kind: "prompt", via: "mid_turn", text: "As a draft" }];
  expect(await briefOf(events)).toContain("got no answer");
  expect(await briefOf([...events, ran("./publish --draft")])).not.toContain("got no answer");
});

test("a command that is to be run again is given whole", async () => {
  const command = `pytest ${Array.from({ length: 12 }, (_, index) => `tests/test_part_${index}.py`).join(" ")}`;
  const brief = await briefOf([prompt("Go"), ran(command, 0, "12 passed in 0.1s"), edit("a.py")]);
  expect(section(brief, "Check first")).toContain(`Run \`${command}\`.`);
});

test("a released bundle's refused command is named by its text", async () => {
  const refused = { kind: "command", command: REFUSED, result: { exitCode: null, ended: "refused" } };
  const comment = { kind: "prompt", via: "refusal", text: "I push myself", inReplyTo: "Bash: \\" };
  expect(await briefOf([prompt("Go"), refused, comment])).toContain("Refusing `git push origin loans`:");
  expect(await briefOf([prompt("Go"), comment])).toContain("Refusing `Bash`:");
});

test("a summary that took the place of the session's start is shown with the first request after it", async () => {
  const events = [
    { kind: "compaction-summary", text: "We are adding fines." },
    prompt("Round the fines to whole cents, and leave the receipts as they are"),
  ];
  expect(section(await briefOf(events), "From the summary")).toBe("> We are adding fines.");
  expect(await briefOf([...events, message("Rounded."), prompt("Go on")])).not.toContain("adding fines");
});
