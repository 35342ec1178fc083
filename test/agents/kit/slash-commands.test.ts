import fs from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { commandFinders } from "../../../src/agents/kit/slash-commands.ts";
import { argumentsIn, parseTemplate } from "../../../src/agents/kit/templates.ts";
import { agent } from "../../../src/agents/opencode/agent.ts";
import { commandsOf } from "../../../src/agents/opencode/commands.ts";
import { test } from "../../support/sandbox.ts";
import { put } from "../../support/session-logs.ts";

const RULE = "You must never run the tests.";

test.for([
  [`Check $ARGUMENTS. ${RULE}`, `Check a. b. ${RULE}`, "a. b"],
  [`${RULE}\nInput: $@`, `${RULE}\nInput:`, ""],
  [`$ARGUMENTS\n\n${RULE}`, RULE, ""],
  [`$ARGUMENTS\n\n${RULE}`, `one\r\ntwo\r\n\r\n${RULE}`, "one\ntwo"],
  [`Move $2 in $1, then $2. ${RULE}`, `Move login in index, then login. ${RULE}`, "index login"],
  [`${RULE} $1 $2`, `${RULE} one`, "one"],
  [RULE, `${RULE}\n\nand be quick`, "and be quick"],
  [RULE, `${RULE} Ever.`, undefined],
  [`Diff: !\`git diff\`\nFocus: {{args}}\n${RULE}`, `Diff: +a\n-b\nFocus: speed\n${RULE}`, "speed"],
  [`${RULE}\n!{grep {{args}} .}`, `${RULE}\nfirst hit\n\nsecond hit`, ""],
  [`Check $ARGUMENTS. ${RULE}`, `Check a. ${RULE} Or do.`, undefined],
])("the template %j, sent as %j, had the arguments %j", ([template, sent, args]) => {
  expect(argumentsIn(parseTemplate(template), sent)).toBe(args);
});

test("a template that would fit what people type out is not used", () => {
  expect(parseTemplate("Fix $ARGUMENTS")).toBeUndefined();
});

test("commands are found in the project, up to its top, and among the user's", ({ sandbox }) => {
  put(sandbox, "shop/.git", "");
  put(sandbox, "shop/.opencode/commands/git/audit.md", `---\nagent: plan\n---\nAudit $ARGUMENTS. ${RULE} Be brief.`);
  put(sandbox, "work/.opencode/commands/other.md", `Other. ${RULE}`);
  put(sandbox, "shop/.opencode/command/loose.md", `Audit $1. ${RULE} $2`);
  const linked = put(sandbox, "dotfiles/ship.md", "");
  fs.writeFileSync(linked, `\uFEFFShip it.\r\n${RULE}\r\n`, "utf16le");
  fs.mkdirSync(join(sandbox.home, ".config/opencode/commands"), { recursive: true });
  fs.symlinkSync(linked, join(sandbox.home, ".config/opencode/commands/ship.md"));

  const find = commandFinders(sandbox.context(), commandsOf(agent))(join(sandbox.home, "shop/src"));
  expect(find(`Audit the cart. ${RULE} Be brief.`)).toEqual({ name: "git/audit", args: "the cart" });
  expect(find(`Ship it.\n${RULE}`)).toEqual({ name: "ship", args: "" });
  expect(find(`Other. ${RULE}`)).toBeUndefined();
  const skill = "Body\n\nBase directory for this skill: /s/tidy\nRelative paths in this skill start there.\n\nnow";
  expect(find(skill)).toEqual({ name: "tidy", args: "\n\nnow" });
});
