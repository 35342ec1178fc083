import fs from "node:fs";
import { dirname } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { HOOK_TEXT, SUMMARY, TEMPLATE } from "./scenarios.ts";

// The makers' prompts are theirs. Each field stays, and so does each tag and marker that a reader could trip over.

const REMOVED = "[built-in text removed]";
const SHORT = 200;
const PROMPT_FIELD = /prompt$|instructions$|^(?:system|description|stack|contextSummary)$/i;
const BLOCK = /<(system[-_]reminder|rules|environment_details)>.*?<\/\1>/gs;

export function copyScrubbed(from: string, to: string, tables: string[] = []) {
  fs.mkdirSync(dirname(to), { recursive: true });
  if (from.endsWith(".db")) return copyDatabase(from, to, tables);
  if (!/\.jsonl?$/.test(from)) return fs.copyFileSync(from, to);
  const text = fs.readFileSync(from, "utf8");
  const records = from.endsWith(".json") ? [text] : text.split("\n").filter(Boolean);
  fs.writeFileSync(to, records.map((record) => `${scrubbed(record)}\n`).join(""));
}

function scrubbed(json: string) {
  return JSON.stringify(JSON.parse(json), function (key, value) {
    // A copy of the definitions of all tools is most of some files.
    if (key === "tools" && value?.[0]?.description) return value.slice(0, 1);
    if (typeof value !== "string" || value.length < SHORT) return value;
    if (PROMPT_FIELD.test(key) || this.role === "system") return removed(value);
    return value.replace(BLOCK, (block, tag) => `<${tag}>${removed(block)}</${tag}>`);
  });
}

function removed(text: string) {
  return [REMOVED, ...[HOOK_TEXT, TEMPLATE, SUMMARY].filter((marker) => text.includes(marker))].join(" ");
}

/** Every table stays, but only those named keep their rows. Small pages keep the empty ones small. */
function copyDatabase(from: string, to: string, tables: string[]) {
  const database = new DatabaseSync(from, { enableForeignKeyConstraints: false });
  database.function("scrubbed", scrubbed);
  // One that stamps a row as changed would date the session by this copy.
  for (const { name } of database.prepare("SELECT name FROM sqlite_master WHERE type = 'trigger'").all()) {
    database.exec(`DROP TRIGGER "${name}"`);
  }
  for (const { name } of database.prepare("SELECT name FROM sqlite_master WHERE type = 'table'").all()) {
    if (!tables.includes(name)) database.exec(`DELETE FROM "${name}"`);
    for (const column of database.prepare("SELECT name FROM pragma_table_info(?)").all(name)) {
      const cell = `"${column.name}"`;
      database.exec(
        `UPDATE "${name}" SET ${cell} = scrubbed(${cell}) WHERE ${cell} GLOB '[[{]*' AND json_valid(${cell})`,
      );
    }
  }
  database.exec("PRAGMA journal_mode = DELETE; PRAGMA page_size = 512");
  database.prepare("VACUUM INTO ?").run(to);
  database.close();
}
