import type { Random } from "./random.ts";
import { code, prose } from "./text.ts";

const SCHEMA = `PRAGMA journal_mode = OFF;
  CREATE TABLE ItemTable (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);
  CREATE TABLE cursorDiskKV (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);
  CREATE TABLE composerHeaders (composerId TEXT PRIMARY KEY, value TEXT);`;
const CHATS = 1000;
const BUBBLES = 200;
const BUBBLE_BYTES = 10_000;

/** SQL for a 2 GB database of Cursor's editor: one chat in `cwd`, and copies of it that belong to other projects. */
export function editorDatabase(random: Random, cwd: string): { sql: string; objective: string } {
  const id = random.uuid();
  const text = (value: unknown): string => `'${JSON.stringify(value).replaceAll("'", "''")}'`;
  const bubbles = Array.from({ length: BUBBLES }, (_, index) => ({
    bubbleId: random.uuid(),
    type: index % 10 === 0 ? 1 : 2,
    createdAt: new Date(Date.UTC(2025, 0, 1, 0, index)).toISOString(),
    text: prose(random, 300),
    attachedCodeChunks: [code(random, 1000).padEnd(BUBBLE_BYTES, "x")],
  }));
  const fullConversationHeadersOnly = bubbles.map(({ bubbleId, type }) => ({ bubbleId, type }));
  const header = (composerId: string, fsPath: string): string => {
    const fields = { composerId, name: "Discounts", createdAt: 0, workspaceIdentifier: { uri: { fsPath } } };
    return `INSERT INTO composerHeaders VALUES ('${composerId}', ${text(fields)});`;
  };
  const copy = (other: string, number: number): string => `${header(other, `/projects/${number % 50}`)}
    INSERT INTO cursorDiskKV SELECT replace(key, '${id}', '${other}'), value FROM cursorDiskKV WHERE rowid <= ${BUBBLES + 1};`;
  const statements = [
    SCHEMA,
    "BEGIN;",
    header(id, cwd),
    `INSERT INTO cursorDiskKV VALUES ('composerData:${id}', ${text({ composerId: id, fullConversationHeadersOnly })});`,
    ...bubbles.map(
      (bubble) => `INSERT INTO cursorDiskKV VALUES ('bubbleId:${id}:${bubble.bubbleId}', ${text(bubble)});`,
    ),
    ...Array.from({ length: CHATS - 1 }, (_, number) => copy(random.uuid(), number)),
    "COMMIT;",
  ];
  return { sql: statements.join("\n"), objective: bubbles[0]?.text ?? "" };
}
