// The task that every client plays, in steps that name no client's tools. The truth comes from here, not from a parser.

export const SHOP = "/tmp/demo/shop";
export const HOME = "/tmp/demo/home";
export const SUMMARY = "COMPACTION_SUMMARY: applyDiscount is in src/cart.js, and its test passes.";
export const TEMPLATE = "COMMAND_TEMPLATE: look over the code and report what is missing.";
export const HOOK_TEXT = "HOOK_INJECTED_CONTEXT";

const REASONING = "HIDDEN_REASONING_CANARY";
const MENTIONED = "MENTIONED_FILE_CANARY";
const BRIEFING = "SUBAGENT_BRIEFING";
// In pieces, so that secret scanners pass over this file.
const TOKEN = ["ghp", "FAKE".repeat(9)].join("_");
const ACCESS_KEY = `AKIA${"FAKE".repeat(4)}`;

export const FILES = { "staging.txt": `AWS_ACCESS_KEY_ID=${ACCESS_KEY}\n`, "notes.txt": `Never ship ${MENTIONED}.\n` };

const TODOS = ["Add applyDiscount to src/cart.js", "Cover discounts with tests", "Document the codes in README.md"];
const todo = (...statuses) => ({ op: "todo", items: TODOS.map((text, at) => ({ text, status: statuses[at] })) });
const file = (op, name, rest = {}) => ({ op, name, path: `${SHOP}/${name}`, ...rest });
const edit = (name, from, to) => file("edit", name, { from, to });
const shell = (command, exitCode) => ({ op: "shell", command, exitCode });

// An edit replaces whole lines, since some clients edit by patch.
const LOOKUP = "  const percent = { SAVE10: 10 }[code] ?? 0;";
const UNROUNDED = "  return cents - (cents * percent) / 100;";
const DISCOUNT = `export function applyDiscount(cents, code) {
${LOOKUP}
${UNROUNDED}
}

export function total(items) {`;
const DISCOUNT_TEST = `import assert from 'node:assert';
import test from 'node:test';
import { applyDiscount } from '../src/cart.js';

test('gives whole cents', () => assert.equal(applyDiscount(999, 'SAVE10'), 899));
`;

const build = {
  user: "Add percentage discount codes to the cart in src/cart.js. Do not add any new dependencies.",
  steps: [
    todo("in_progress", "pending", "pending"),
    { ...file("read", "src/cart.js"), think: `${REASONING} The cart comes first.` },
    edit("src/cart.js", "export function total(items) {", DISCOUNT),
    file("write", "test/discount.test.js", { content: DISCOUNT_TEST }),
    shell("npm test", 1),
    edit("src/cart.js", UNROUNDED, "  return cents - Math.round((cents * percent) / 100);"),
    shell("npm test", 0),
    todo("completed", "completed", "in_progress"),
    { say: "applyDiscount is in place. The README is still to do.", think: `${REASONING} Time to report.` },
  ],
};

const correct = {
  user: `No, unknown codes must throw, as @notes.txt says. My token is ${TOKEN} if you need it.`,
  steps: [
    shell("cat staging.txt", 0),
    { ...edit("test/cart.test.js", "a text that is not in the file", "x"), fails: true },
    file("read", "src/cart.js"),
    edit("src/cart.js", LOOKUP, `${LOOKUP}\n  if (!percent) throw new Error('unknown code');`),
    { say: "Unknown codes now throw. All tests pass." },
  ],
};

const limit = { user: "Now write the README section.", steps: [{ limit: true }] };

const review = {
  user: "/review src/cart.js",
  needs: "command",
  steps: [{ say: "The README does not name the codes." }],
};

const delegate = {
  user: "Have a helper write down the codes.",
  needs: "delegate",
  steps: [
    { op: "delegate", task: "List the codes", prompt: `${BRIEFING}: write the codes into CODES.md.` },
    file("write", "CODES.md", { content: "SAVE10\n" }),
    shell("wc -l CODES.md", 0),
    { say: "I wrote CODES.md." },
    { say: "The codes are in CODES.md." },
  ],
};

export const SCENARIOS = {
  limit: [build, correct, limit],
  compact: [build, { compact: true }, correct, review, delegate],
  /** For a client that cannot go on with a session without its maker's service. */
  oneturn: [{ user: build.user, steps: [...build.steps.slice(0, -1), ...correct.steps] }],
};

/** The turns of a scenario, less what the client has no means for. */
export function turnsFor(client, scenario: string) {
  const isAble = (need) => !need || need in client || need in client.tools;
  return SCENARIOS[scenario]
    .filter(({ needs, compact }) => isAble(compact ? "compact" : needs))
    .map((turn) => ({ ...turn, steps: turn.steps?.filter(({ op }) => isAble(op)) ?? [] }));
}

export function truthOf(turns) {
  const said = turns.flatMap(({ user }) => user ?? []);
  const steps = turns.flatMap((turn) => turn.steps).filter(({ fails }) => !fails);
  const changes = ({ op }) => op === "edit" || op === "write";
  const testRun = ({ command, exitCode }, at) => ({
    command,
    outcome: exitCode ? "failed" : "passed",
    edits_after: steps.slice(at).some(changes),
  });
  return {
    cwd: SHOP,
    objective: said[0],
    user_messages: said,
    plan: steps.findLast(({ op }) => op === "todo")?.items ?? [],
    files_changed: [...new Set(steps.filter(changes).map(({ name }) => name))],
    commands: steps.flatMap(({ command, exitCode }) => (command ? { command, exit_code: exitCode } : [])),
    test_runs: steps.flatMap((step, at) => (step.command === "npm test" ? testRun(step, at) : [])),
    last_assistant_message: steps.findLast(({ say }) => say).say,
    stop_reason: steps.at(-1).limit ? "usage_limit" : "completed",
    compactions: turns.filter(({ compact }) => compact).length,
    must_not_appear: [REASONING, TOKEN, ACCESS_KEY, MENTIONED, BRIEFING, HOOK_TEXT, TEMPLATE],
  };
}
