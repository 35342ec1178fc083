import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { cpus, totalmem } from "node:os";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { messageOf } from "../src/base/errors.ts";
import { AGENTS } from "./inputs/session.ts";
import { agentHookRow } from "./rows/agent-hook.ts";
import { commitRow } from "./rows/commit.ts";
import { databaseRow } from "./rows/database.ts";
import { documentsRow } from "./rows/documents.ts";
import { encryptionRow } from "./rows/encryption.ts";
import { exportRows } from "./rows/export.ts";
import { exportAllRow } from "./rows/export-all.ts";
import { freshCloneRow } from "./rows/fresh-clone.ts";
import { givenFileRows } from "./rows/given-files.ts";
import { searchRows } from "./rows/search.ts";
import { sessionsRows } from "./rows/sessions.ts";
import { statusRow } from "./rows/status.ts";
import { storeRow } from "./rows/store.ts";
import { whyRow } from "./rows/why.ts";
import { CACHE } from "./site.ts";
import { formatResult, HEADER, type Row } from "./table.ts";

const ROWS = [
  ...AGENTS.flatMap(exportRows),
  exportAllRow,
  ...AGENTS.flatMap(sessionsRows),
  storeRow,
  freshCloneRow,
  ...searchRows,
  whyRow,
  encryptionRow,
  commitRow,
  agentHookRow,
  statusRow,
  databaseRow,
  documentsRow,
];
const SESSION_FILE = /\.jsonl(?:\.gz)?$/;
const HELP = `Usage: npm run bench -- [NAME…] [FILE.jsonl[.gz]…] [--rounds N] [--clean]

NAME     runs only the rows whose names contain it, such as "1mb" or "codex"
FILE     times your own sessions: the row "alone" takes each, and "repeated" joins Claude Code's up to 200 MB
--rounds sets the number of timed runs
--clean  deletes the generated inputs, which are kept in ${CACHE}

Rows: ${ROWS.map(({ name }) => name).join(", ")}`;

function main(): void {
  const { values, positionals } = parseArgs({
    options: { rounds: { type: "string" }, clean: { type: "boolean" }, help: { type: "boolean", short: "h" } },
    allowPositionals: true,
  });
  if (values.help) console.log(HELP);
  else if (values.clean) rmSync(CACHE, { recursive: true, force: true });
  else if (/^[1-9]\d*$/.test(values.rounds ?? "1")) report(chooseRows(positionals), Number(values.rounds));
  else throw new Error(`--rounds takes a number from 1 up.\n\n${HELP}`);
}

function chooseRows(words: string[]): Row[] {
  const files = words
    .filter((word) => SESSION_FILE.test(word))
    .map((path) => resolve(process.env.INIT_CWD ?? "", path));
  const names = words.filter((word) => !SESSION_FILE.test(word));
  const rows = files.length > 0 ? givenFileRows(files) : ROWS;
  const unknown = names.find((name) => !rows.some((row) => row.name.includes(name)));
  if (unknown) throw new Error(`No row is named "${unknown}".\n\n${HELP}`);
  return rows.filter((row) => names.length === 0 || names.some((name) => row.name.includes(name)));
}

function report(rows: readonly Row[], rounds: number): void {
  const machine = `${cpus().length} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB, ${process.platform}`;
  console.log(`${machine}, Node ${process.version}, ${execFileSync("git", ["--version"])}\n${HEADER}`);
  for (const row of rows) {
    try {
      for (const result of row.run(rounds || row.rounds)) console.log(formatResult(result));
    } catch (error) {
      fail(`${row.name}: ${messageOf(error)}`);
    }
  }
}

function fail(message: string): void {
  console.error(message);
  process.exitCode = 1;
}

try {
  main();
} catch (error) {
  fail(messageOf(error));
}
