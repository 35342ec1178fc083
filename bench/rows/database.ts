import { equal } from "node:assert/strict";
import { join } from "node:path";
import { editorDatabase } from "../inputs/cursor.ts";
import { Random } from "../inputs/random.ts";
import { compare } from "../measure.ts";
import { COMMAND, prepare, run, type Site, writeIn } from "../site.ts";
import type { Row } from "../table.ts";
import { emptyStore, storedBundle } from "./export.ts";

const DATABASE = ".config/Cursor/User/globalStorage/state.vscdb";

export const databaseRow: Row = {
  name: "database-cursor",
  rounds: 5,
  run: (rounds) => {
    const { site, facts: objective } = prepare("cursor-2gb", writeDatabase);
    const check = (): void => equal(storedBundle(site).objective?.text, objective);
    const [cost] = compare([{ site, argv: [...COMMAND, "export"], before: () => emptyStore(site), check }], rounds);
    const work = "`export`, one chat of a 2 GB database, Cursor";
    return [{ work, cost, against: "", value: cost.cpu, unit: "ms", target: { must: 1000, memory: 200 } }];
  },
};

function writeDatabase(site: Site): string {
  const { sql, objective } = editorDatabase(new Random(1), site.cwd);
  writeIn(site.home, DATABASE, "");
  run(site, ["sqlite3", "-bail", join(site.home, DATABASE)], sql);
  return objective;
}
