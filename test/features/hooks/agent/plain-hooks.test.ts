import fs from "node:fs";
import { join } from "node:path";
import { parse, stringify } from "smol-toml";
import { expect, vi } from "vitest";
import { agentNamed } from "../../../../src/agents/index.ts";
import { plainHooks } from "../../../../src/features/hooks/agent/plain-hooks.ts";
import { test } from "../../../support/sandbox.ts";
import { recordedCalls } from "./support.ts";

const [kimi, cline] = await Promise.all(["kimi", "cline"].map((name) => agentNamed(name).hooks()));
const toml = plainHooks("kimi", kimi, "global");
const THEIRS =
  '# mine\ndefault_model = "k2"\n\n[[hooks]]\nevent = "Stop"\ncommand = "notify-send done"\n\n[loop]\nsteps = 5\n';
const eventsIn = (text) => parse(text.replace(/^\ufeff/, "")).hooks.map(({ event }) => event);

test.for([
  ["as typed", THEIRS],
  ["with CRLF", THEIRS.replaceAll("\n", "\r\n")],
  ["with a byte order mark", `\ufeff${THEIRS}`],
  ["without a last line end", THEIRS.trimEnd()],
])("a TOML file %s gains each hook once, and keeps the user's", ([, original]) => {
  expect(toml.faultIn(original)).toBeUndefined();
  const text = toml.add(original);
  expect(eventsIn(text)).toEqual(["Stop", ...kimi.settings.events]);
  expect(toml.add(text)).toBe(text);
  expect(toml.strip(text).trimEnd()).toBe(original.trimEnd());
});

test("the hooks are still known after the agent has saved its settings anew", () => {
  const saved = stringify(parse(toml.add(THEIRS)));
  expect(toml.missing(saved)).toEqual([]);
  expect(parse(toml.strip(saved))).toEqual(parse(THEIRS));
});

test("an altered hook is replaced, and not added to", () => {
  const text = toml.add("");
  const altered = text.replace("exec 2>/dev/null; ", "");
  expect(toml.missing(altered)).toEqual(["UserPromptSubmit"]);
  expect(toml.add(altered)).toBe(text);
  expect(toml.strip(text)).toBeNull();
});

test("a file that cannot take the hooks says why", () => {
  expect(toml.faultIn("model = \n")).toBe("is not valid TOML");
  expect(toml.faultIn("hooks = []\n")).toContain("[[hooks]]");
  expect(plainHooks("cline", cline, "local").faultIn("#!/bin/sh\nnotify-send failed\n")).toBe(
    "is a script of your own",
  );
});

async function expectLimitSaved(shop, provider, argv, payload) {
  await shop.run("sh", argv, { input: JSON.stringify(payload).replaceAll("/tmp/demo/shop", shop.dir) });
  const stored = async () => expect(await shop.json("show")).toMatchObject({ trigger: "limit", source: { provider } });
  await vi.waitFor(stored, { timeout: 60_000, interval: 500 });
}

test("Cline's script stores a handoff at a limit, and Kimi's file is left to --global", async ({ sandbox }) => {
  const shop = await sandbox.shop();
  sandbox.plant("cline/limit", shop);
  const { stdout, stderr } = await shop.handoff("init", "--agents", "cline,kimi");
  expect(stdout + stderr).toContain("git handoff init --global --agents kimi");
  expect(fs.existsSync(join(shop.dir, "config.toml"))).toBe(false);
  const { payload } = recordedCalls("cline/limit").find(({ event }) => event === "TaskError");
  await expectLimitSaved(shop, "cline", [".cline/hooks/TaskError.sh"], payload);
});

test("Kimi's hooks store a handoff at a limit, and are taken out again", async ({ sandbox }) => {
  const [shop, home] = [await sandbox.shop(), sandbox.folder("home")];
  sandbox.plant("kimi/limit", shop);
  home.write(".kimi-code/config.toml", THEIRS);
  await shop.handoff("init", "--global", "--agents", "kimi");
  const { command } = parse(home.read(".kimi-code/config.toml")).hooks.find(({ event }) => event === "StopFailure");
  const { payload } = recordedCalls("kimi/limit").find(({ event }) => event === "StopFailure");
  await expectLimitSaved(shop, "kimi", ["-c", command], payload);
  await shop.handoff("init", "--global", "--remove");
  expect(home.read(".kimi-code/config.toml")).toBe(THEIRS);
});
