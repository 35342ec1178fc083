import { expect } from "vitest";
import { test } from "../support/sandbox.ts";

test("a pattern and a glob with decomposed accents hide what was typed with composed ones", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  const config = { redact: { patterns: ["café-\\d+"] }, changes: { exclude: ["résumé.*"] } };
  await repo.commit("Configure", { ".handoffrc": JSON.stringify(config).normalize("NFD") });
  repo.write("résumé.txt", "private\n");
  expect(await repo.json("export", "--no-session", "--objective", "Bill café-12", "--with-changes")).toMatchObject({
    objective: { text: "Bill [REDACTED]" },
    workspace: { changes: { left_out: [{ path: "résumé.txt", reason: "excluded" }] } },
  });
});

test("a bundle file with a bad value is refused with its line", async ({ sandbox }) => {
  const folder = sandbox.folder("plain");
  const { stdout } = await folder.handoff("export", "--no-session", "--objective", "Go");
  folder.write("bundle.yaml", stdout.replace(/^(created_at: "[\d-]+)T/m, "$1 ").replaceAll("\n", "\r\n"));
  expect((await folder.json("show", "bundle.yaml")).error.message).toBe(
    "bundle.yaml is not a valid bundle: `created_at` is missing or malformed (line 3).",
  );
});
