import { createHash } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { AGENTS, agentNamed } from "../../../../src/agents/index.ts";
import {
  faultIn,
  missingEvents,
  narrowEvents,
  withHooks,
  withoutHooks,
} from "../../../../src/features/hooks/agent/settings-text.ts";

const [claude, codex, gemini] = await Promise.all(
  ["claude", "codex", "gemini"].map((name) => agentNamed(name).hooks()),
);
const theirs = { type: "command", command: "notify-send done" };

const setups = await Promise.all(AGENTS.map(async (agent) => (await agent.hooks?.())?.settings));
const withJsonSettings = AGENTS.filter((_, index) => setups[index] && !setups[index].format);

test.for(withJsonSettings)("$name gets every event, once", async (agent) => {
  const hooks = await agent.hooks();
  const text = withHooks("", agent.name, hooks);
  expect(Object.keys(JSON.parse(text)[hooks.settings.key])).toEqual(hooks.settings.events);
  expect(text).toBe(`${JSON.stringify(JSON.parse(text), null, 2)}\n`);
  expect(withHooks(text, agent.name, hooks)).toBe(text);
  expect(JSON.parse(withoutHooks(text, hooks.settings))).toEqual(hooks.settings.versioned ? { version: 1 } : {});
});

test("Codex's definitions stay as they are, because a change makes every user trust them again", () => {
  const events = codex.settings.events.filter((event) => event !== "UserPromptSubmit");
  const released = withHooks("", "codex", { ...codex, settings: { ...codex.settings, events } });
  expect(withHooks(released, "codex", codex)).toBe(withHooks("", "codex", codex));
  const digest = createHash("sha256").update(released).digest("hex");
  expect(digest).toMatchInlineSnapshot(`"ae19bc48d0546045e23349fd5ef1c47fb631f69ec3a13446d485b398d6347c05"`);
});

test("adding and taking out the hooks changes no byte of the user's, in any layout", () => {
  const events = fc.uniqueArray(fc.constantFrom("Stop", "SessionStart", "PreToolUse"));
  const others = fc.dictionary(fc.constantFrom("env", "model", "url//x"), fc.jsonValue({ maxDepth: 2 }));
  const layout = fc.tuple(fc.constantFrom("", "  ", "    ", "\t"), fc.constantFrom("\n", "\r\n"), fc.boolean());
  fc.assert(
    fc.property(events, others, layout, (names, rest, [indent, newline, hasBom]) => {
      const hooks = Object.fromEntries(names.map((name) => [name, [{ hooks: [theirs] }]]));
      const json = JSON.stringify({ ...(names.length > 0 && { hooks }), ...rest }, null, indent);
      const original = (hasBom ? "\ufeff" : "") + json.replaceAll("\n", newline) + newline;
      const text = withHooks(original, "claude", claude);
      expect(missingEvents(text, "claude", claude)).toEqual([]);
      if (newline === "\r\n") expect(text).not.toMatch(/[^\r]\n/);
      for (const name of names) expect(JSON.parse(text.trim()).hooks[name][0]).toEqual({ hooks: [theirs] });
      expect(withoutHooks(text, claude.settings)).toBe(original);
    }),
    { seed: 4, numRuns: 100 },
  );
});

test.for([
  '{\n  // mine, all of it\n  "theme": "dark" // at night\n}\n',
  "{ // nothing yet\n}",
  '{ /* a, b */ "a": 1 }',
])("comments stay where the agent allows them: %j", (original) => {
  expect(faultIn(original, claude.settings)).toMatch(/^is not valid JSON \(a comment in line [12]\)$/);
  const text = withHooks(original, "gemini", gemini);
  expect(missingEvents(text, "gemini", gemini)).toEqual([]);
  const stripped = withoutHooks(text, gemini.settings);
  expect(faultIn(stripped, gemini.settings)).toBeUndefined();
  expect(stripped.replace(/\s/g, "")).toBe(original.replace(/\s/g, ""));
});

test("an altered hook is mended in its place, and a handler that the user put beside it stays", () => {
  const settings = JSON.parse(withHooks("", "codex", codex));
  const { hooks } = structuredClone(settings);
  settings.hooks.SessionEnd[0].hooks[0].timeout = 1;
  settings.hooks.SessionEnd[0].hooks.push(theirs);
  const text = withHooks(JSON.stringify(settings), "codex", codex);
  expect(JSON.parse(text).hooks.SessionEnd).toEqual([{ hooks: [hooks.SessionEnd[0].hooks[0], theirs] }]);
  expect(JSON.parse(withoutHooks(text, codex.settings))).toEqual({ hooks: { SessionEnd: [{ hooks: [theirs] }] } });
});

test.for([
  ['{"a": 1,}', "is not valid JSON (a comma before the } in line 1)"],
  ['\ufeff{\r\n"a": [1,\r\n]}', "is not valid JSON (a comma before the ] in line 3)"],
  ['{\n"a": 1\n"b": 2}', "is not valid JSON (a mistake in line 3)"],
  ["[]", "does not hold a JSON object"],
  ['{"hooks": []}', 'has a "hooks" that is not an object'],
  ['{"hooks": {"SessionEnd": {}}}', 'has a "SessionEnd" that is not a list'],
  ['{"hooks": {}, "hooks": {}}', "has the same key twice"],
])("%s %s", ([text, fault]) => {
  expect(faultIn(text, claude.settings)).toBe(fault);
});

test("a matcher of the first release gains PowerShell, but not for a handler that the user put beside ours", () => {
  const today = withHooks("", "claude", claude);
  const released = today.replaceAll("Bash|PowerShell", "Bash");
  expect(narrowEvents(released, claude.settings, "local")).toEqual(["PreToolUse", "PostToolUse", "PostToolUseFailure"]);
  expect(withHooks(released, "claude", claude)).toBe(today);

  const settings = JSON.parse(released);
  settings.hooks.PreToolUse[0].hooks.push(theirs);
  expect(JSON.parse(withHooks(JSON.stringify(settings), "claude", claude)).hooks.PreToolUse).toEqual([
    { matcher: "Bash", hooks: [theirs] },
    ...JSON.parse(today).hooks.PreToolUse,
  ]);
});
