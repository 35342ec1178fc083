import { type Command, commitCommand, otherCommand, testCommand } from "./commands.ts";
import type { Random } from "./random.ts";
import { code, identifier, prose, sentence, sourcePath } from "./text.ts";

// What an agent does, before any client has recorded it. The rates and sizes are set so that Claude Code's record of
// it has the mix of 273 published sessions, which docs/performance.md lists and test/bench.test.ts checks.

export type Action =
  | ({ kind: "shell" } & Command)
  | { kind: "read"; path: string; content: string }
  | { kind: "search"; pattern: string; matches: string }
  | { kind: "edit"; path: string; original: string; before: string; after: string }
  | { kind: "plan"; steps: string[] }
  | { kind: "delegate"; task: string; actions: Action[]; report: string };

export interface Step {
  reasoning?: string | undefined;
  remark?: string | undefined;
  action: Action;
}

export interface Turn {
  prompt: string;
  steps: Step[];
  answer: string;
}

/** One client's way to record work. Each call gives whole lines. */
export interface Recorder {
  /** From the home folder. */
  path: string;
  /** The time of the last record. */
  now: Date;
  turn(turn: Turn): string;
}

export interface SessionFacts {
  id: string;
  cwd: string;
  /** Epoch milliseconds. */
  start: number;
}

export function nextTurn(random: Random): Turn {
  const steps = Array.from({ length: 1 + random.below(21) }, () => ({
    reasoning: random.chance(60) ? prose(random, 450) : undefined,
    remark: random.chance(40) ? prose(random, 150) : undefined,
    action: nextAction(random),
  }));
  const rule = random.chance(10) ? ` Do not change ${sourcePath(random)}.` : "";
  return { prompt: `${prose(random, 250)}${rule}`, steps, answer: prose(random, 1000) };
}

function nextAction(random: Random): Action {
  const roll = random.below(100);
  if (roll < 22) {
    const [original, before, after] = [code(random, 21_000), code(random, 550), code(random, 900)];
    return { kind: "edit", path: sourcePath(random), original, before, after };
  }
  if (roll < 29) return { kind: "shell", ...testCommand(random) };
  if (roll < 30) return { kind: "shell", ...commitCommand(random) };
  if (roll < 32) return { kind: "plan", steps: Array.from({ length: 5 }, () => sentence(random)) };
  if (roll >= 34) return lookAround(random);
  const actions = Array.from({ length: 1 + random.below(15) }, () => lookAround(random));
  return { kind: "delegate", task: prose(random, 1500), actions, report: prose(random, 4000) };
}

function lookAround(random: Random): Action {
  const roll = random.below(66);
  if (roll < 24) return { kind: "shell", ...otherCommand(random) };
  if (roll < 50) return { kind: "read", path: sourcePath(random), content: code(random, 5300) };
  return { kind: "search", pattern: identifier(random), matches: code(random, 1000) };
}
