import { createHash } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { test } from "../support/sandbox.ts";
import { SCENARIOS } from "../support/scenarios.ts";

/** Truth that a store does not hold. There, a reader must say "unknown" and not guess. */
const NOT_ON_DISK = {
  "codex/limit-legacy-mode": { exitCodes: /./ },
  "codex/hooks": { exitCodes: /^git notes/ },
  "claude/limit": { exitCodes: /^grep/ },
  "claude/limit-old": { exitCodes: /^grep/ },
  "claude/compaction": { exitCodes: /^grep/ },
  "claude/compaction-old": { exitCodes: /^grep/ },
  "claude/plan-mode": { exitCodes: /^npm test/ },
};

function hashes(folder: string) {
  return fs
    .readdirSync(folder, { recursive: true, encoding: "utf8" })
    .sort()
    .map((name) => {
      const path = join(folder, name);
      const stats = fs.statSync(path);
      return [name, stats.mtimeMs, stats.isFile() && createHash("sha256").update(fs.readFileSync(path)).digest("hex")];
    });
}

test("every recorded session is covered", () => {
  expect(SCENARIOS).toHaveLength(77);
});

// The stores are read exactly as recorded, so their project is allowed by a setting and need not exist.
test.concurrent.for(SCENARIOS)("%s", async (scenario, { sandbox, expect }) => {
  const truth = sandbox.plant(scenario);
  sandbox.configure({ allowedRoots: ["/tmp/demo/shop", join(sandbox.home, "shop")] });
  const before = hashes(sandbox.home);

  const bundle = await sandbox.folder("elsewhere").json("export", "--dry-run");

  expect(bundle.error).toBeUndefined();
  expect(hashes(sandbox.home)).toEqual(before);
  for (const canary of truth.must_not_appear) expect(JSON.stringify(bundle)).not.toContain(canary);
  expect(JSON.stringify(bundle)).not.toMatch(/\/tmp\/demo\/shop/);

  const redacted = (text: string) =>
    truth.must_not_appear.reduce((rest, secret) => rest.replaceAll(secret, "[REDACTED]"), text);
  const typed = truth.user_messages.filter((text) => !truth.written_by_client?.includes(text));
  const said = [bundle.objective, ...bundle.instructions];
  const unknown = NOT_ON_DISK[scenario]?.exitCodes;
  expect.soft(bundle.source).toMatchObject({ provider: truth.provider, session_id: truth.session_id });
  expect.soft(bundle.objective).toMatchObject({ text: redacted(truth.objective), by: "user" });
  expect.soft(said.filter(({ via }) => via !== "answer").map(({ text }) => text)).toEqual(typed.map(redacted));
  expect
    .soft(
      Object.fromEntries(said.filter(({ via }) => via === "answer").map((answer) => [answer.in_reply_to, answer.text])),
    )
    .toEqual(truth.answers ?? {});
  expect.soft(bundle.plan).toEqual(truth.plan);
  expect.soft(bundle.files.map(({ path }) => path).sort()).toEqual(truth.files_changed.toSorted());
  expect.soft(bundle.commands.map(({ command, exit_code }) => ({ command, exit_code }))).toEqual(
    truth.commands.map(({ command, exit_code }) => ({
      command,
      exit_code: unknown?.test(command) ? null : exit_code,
    })),
  );
  expect
    .soft(
      bundle.tests.map(({ command, outcome, edited_after }) => ({
        command,
        outcome,
        edits_after: edited_after.length > 0,
      })),
    )
    .toEqual(truth.test_runs);
  expect.soft(bundle.last_message?.text ?? null).toBe(truth.last_assistant_message);
  expect.soft(bundle.source.stop.reason).toBe(truth.stop_reason === "killed" ? "unknown" : truth.stop_reason);
  expect.soft(bundle.completeness).toMatchObject({ compactions: truth.compactions, unreadable_records: 0 });
  if (truth.proposed_plan)
    expect.soft(bundle.decisions).toMatchObject([{ text: truth.proposed_plan, via: "approved_plan" }]);
});
