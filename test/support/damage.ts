import fs from "node:fs";
import { join } from "node:path";
import initializeSqlite from "@sqlite.org/sqlite-wasm";
import { z } from "zod";
import { HandoffError } from "../../src/base/errors.ts";
import { parseJson } from "../../src/base/json.ts";

const text = z.string();
const time = z.iso.datetime();
const result = z.strictObject({
  exitCode: z.int().nullable(),
  output: text.optional(),
  ended: z.enum(["refused", "interrupted"]).optional(),
  unfinished: z.literal(true).optional(),
  mayHaveFailed: z.literal(true).optional(),
  cut: z.enum(["start", "end"]).optional(),
});
const lines = z.strictObject({ start: z.int().min(1), end: z.int().min(1).optional() }).optional();
const kind = (name, fields = {}) =>
  z.strictObject({ kind: z.literal(name), at: time.optional(), ref: text.regex(/^\d+:./).optional(), ...fields });
const optional = (schema, ...names) => Object.fromEntries(names.map((name) => [name, schema.optional()]));

/** `src/core/bundle/events.ts`, checked at run time: a record's values reach an event past any type annotation. */
const Event = z.discriminatedUnion("kind", [
  kind("meta", optional(text, "clientVersion", "model", "branch", "cwd")),
  kind("part", { name: text, path: text.optional(), extent: z.int().min(0), digest: text }),
  kind("prompt", { text, via: z.enum(["mid_turn", "refusal", "answer"]).optional(), inReplyTo: text.optional() }),
  ...["goal", "message", "question", "artifact", "note", "compaction-summary"].map((name) => kind(name, { text })),
  kind("command", {
    command: text,
    ...optional(text, "id", "cwd", "shellCwd", "description"),
    ...optional(z.boolean(), "byUser", "bySubagent"),
    startedAt: time.optional(),
    result: result.optional(),
  }),
  kind("result", { id: text, result }),
  kind("edit", {
    path: text,
    change: z.enum(["added", "modified", "deleted"]),
    confirmed: z.boolean().optional(),
    lines,
    symbols: z.array(text).optional(),
  }),
  kind("failed-edit", { path: text, error: text.optional(), refused: z.boolean().optional() }),
  kind("read", { path: text, lines, bySubagent: z.boolean().optional() }),
  kind("search", { pattern: text, path: text.optional(), bySubagent: z.boolean().optional() }),
  kind("outside-call", {
    tool: text,
    ...optional(text, "address", "posted", "answer"),
    ...optional(z.boolean(), "outward", "failed", "unfinished"),
  }),
  kind("report", { text, task: text.optional() }),
  kind("procedure", { name: text, ...optional(text, "path", "text") }),
  kind("mode", { planning: z.boolean() }),
  kind("plan", {
    steps: z.array(
      z.strictObject({
        text,
        detail: text.optional(),
        status: z.enum(["pending", "in_progress", "completed", "cancelled"]),
      }),
    ),
  }),
  kind("proposal", { text, approved: z.boolean(), isPrompt: z.boolean().optional() }),
  kind("stop", {
    reason: z.enum(["completed", "usage_limit", "rate_limit", "context_limit", "error", "interrupted", "unknown"]),
    resetsAt: time.optional(),
  }),
  kind("compaction"),
  kind("unreadable"),
]);

const Session = z.object({
  provider: text,
  id: text.min(1),
  cwd: text.nullable(),
  lastCwd: text.optional(),
  path: text,
  title: text.nullable(),
  updatedAt: time,
});

/** Reads one session. Throws on an event of the wrong type, and on any failure but a HandoffError, whose code it gives. */
export async function checkedRead(reader, context, session) {
  const events = [];
  try {
    await reader.read(context, Session.loose().parse(session), (event) => events.push(event));
    return { events: events.map((event) => Event.parse(event)) };
  } catch (error) {
    if (error instanceof HandoffError) return { events: events.map((event) => Event.parse(event)), code: error.code };
    throw error;
  }
}

/** Lists a store, which must never throw, and reads each of its sessions. */
export async function checkedStore(reader, context) {
  const { sessions, problems } = await reader.list(context, {});
  const reads = [];
  for (const session of sessions) reads.push(await checkedRead(reader, context, session));
  return { sessions, problems, reads };
}

export async function checkedFile(reader, context, path) {
  const session = await reader.openFile(context, path).catch((error) => {
    if (!(error instanceof HandoffError)) throw error;
  });
  return session && checkedRead(reader, context, session);
}

export function pathsBelow(folder: string) {
  return fs
    .readdirSync(folder, { recursive: true, encoding: "utf8" })
    .map((name) => join(folder, name))
    .sort();
}

/** Runs `use` while a file or folder is set aside in `aside`, and puts it back. */
export async function whileMoved(path: string, aside: string, use) {
  fs.renameSync(path, aside);
  try {
    return await use();
  } finally {
    fs.rmSync(path, { recursive: true, force: true });
    fs.renameSync(aside, path);
  }
}

/** JSON with some of its values replaced. Each swap is a number that picks the place, and the value to put there. */
export function swapValues(json: unknown, swaps: [number, unknown][]) {
  const copy = structuredClone(json);
  const places = [];
  const collect = (holder) => {
    // A long list of bytes would draw most picks.
    for (const key of Object.keys(holder).filter((name) => typeof holder[name] !== "number" || !(Number(name) > 2))) {
      places.push([holder, key]);
      if (holder[key] && typeof holder[key] === "object") collect(holder[key]);
    }
  };
  collect(copy);
  for (const [pick, value] of places.length > 0 ? swaps : []) {
    const [holder, key] = places[pick % places.length];
    holder[key] = value;
  }
  return copy;
}

/** The JSON in a database's cells. `rewrite` stores the database with those values changed, and without its WAL. */
export async function jsonCellsOf(path: string) {
  const { capi, wasm, oo1 } = await initializeSqlite();
  // A database in memory cannot be in WAL mode, which these two bytes of the header ask for.
  const bytes = new Uint8Array(fs.readFileSync(path)).fill(1, 18, 20);
  for (const companion of ["-wal", "-shm"]) fs.rmSync(`${path}${companion}`, { force: true });
  const database = new oo1.DB();
  const flags = capi.SQLITE_DESERIALIZE_FREEONCLOSE | capi.SQLITE_DESERIALIZE_RESIZEABLE;
  capi.sqlite3_deserialize(database, "main", wasm.allocFromTypedArray(bytes), bytes.length, bytes.length, flags);

  const tables = database.selectValues(
    "SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'table' AND NOT wr",
  );
  const cells = tables
    .filter((table) => !table.startsWith("sqlite_"))
    .flatMap((table) =>
      database.selectObjects(`SELECT rowid AS row, * FROM "${table}"`).flatMap(({ row, ...columns }) =>
        Object.entries(columns).flatMap(([column, stored]) => {
          const isBlob = stored instanceof Uint8Array;
          const value = parseJson(isBlob ? Buffer.from(stored).toString() : String(stored));
          return value && typeof value === "object" ? { table, row, column, isBlob, value } : [];
        }),
      ),
    );
  if (cells.length === 0) throw new Error(`${path} holds no JSON`);
  return {
    rewrite(change) {
      const values = change(cells.map(({ value }) => value));
      for (const [index, { table, row, column, isBlob }] of cells.entries()) {
        const text = JSON.stringify(values[index]);
        const bind = [isBlob ? new TextEncoder().encode(text) : text, row];
        database.exec({ sql: `UPDATE OR IGNORE "${table}" SET "${column}" = ? WHERE rowid = ?`, bind });
      }
      fs.writeFileSync(path, capi.sqlite3_js_db_export(database));
    },
  };
}
