import { closeSync, mkdirSync, openSync, utimesSync, writeSync } from "node:fs";
import { dirname, join } from "node:path";
import { ClaudeRecorder } from "./claude.ts";
import { CodexRecorder } from "./codex.ts";
import { testCommand } from "./commands.ts";
import { Random } from "./random.ts";
import { sentence } from "./text.ts";
import { nextTurn } from "./work.ts";

export const MB = 1_000_000;
export const AGENTS = ["claude", "codex"] as const;
export type Agent = (typeof AGENTS)[number];

/** What a right export of a generated session says. */
export interface Truth {
  id: string;
  path: string;
  bytes: number;
  objective: string;
  lastMessage: string;
  lastTest: { command: string; outcome: string };
}

const RECORDERS = { claude: ClaudeRecorder, codex: CodexRecorder };
const FIRST_START = Date.UTC(2025, 0, 1);
const HOUR = 3_600_000;

/** Writes whole turns until the file has at least that size. */
export function writeSession(agent: Agent, place: { home: string; cwd: string }, bytes: number, seed = 1): Truth {
  const random = new Random(seed);
  const id = random.uuid();
  const start = FIRST_START + seed * HOUR;
  const recorder = new RECORDERS[agent](random, { id, cwd: place.cwd, start });
  const path = join(place.home, recorder.path);
  mkdirSync(dirname(path), { recursive: true });

  const file = openSync(path, "w");
  const opening = nextTurn(random);
  let written = writeSync(file, recorder.turn(opening));
  while (written < bytes) written += writeSync(file, recorder.turn(nextTurn(random)));
  const [lastTest, lastMessage] = [testCommand(random), sentence(random)];
  const steps = [{ action: { kind: "shell", ...lastTest } } as const];
  written += writeSync(file, recorder.turn({ prompt: "Run the tests.", steps, answer: lastMessage }));
  closeSync(file);
  utimesSync(path, recorder.now, recorder.now);

  const { command, outcome } = lastTest;
  return { id, path, bytes: written, objective: opening.prompt, lastMessage, lastTest: { command, outcome } };
}
