import { CommanderError, InvalidArgumentError, Command as Parser, Option as ParserOption } from "commander";
import { HandoffError } from "../core/errors.ts";
import type { Command, Option } from "./command.ts";

export type Parsed = { help: string } | { operands: string[]; flags: object };

export function parseArguments(name: string, command: Command, args: string[]): Parsed {
  const parser = new Parser(`git handoff ${name}`)
    .description(command.description)
    .passThroughOptions(command.passThrough ?? false)
    .configureOutput({ writeOut: () => {}, writeErr: () => {} })
    .exitOverride();
  for (const { syntax, description } of command.operands ?? []) parser.argument(syntax, description);
  for (const option of command.options) parser.addOption(toParserOption(option));

  try {
    parser.parse(args, { from: "user" });
    return { operands: parser.args, flags: parser.opts() };
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.code === "commander.helpDisplayed") {
      const examples = command.examples.map((example) => `  # ${example.purpose}\n  ${example.command}`);
      return { help: `${parser.helpInformation()}\nExamples:\n${examples.join("\n")}` };
    }
    throw new HandoffError("usage", error.message.replace(/^error: /, "").replace("\n", " "), {
      hint: `Run \`git handoff ${name} -h\` for its flags and examples.`,
    });
  }
}

function toParserOption({ syntax, description, choices, value }: Option): ParserOption {
  const option = new ParserOption(syntax, description);
  if (choices) option.choices(choices);
  if (value === "count") option.argParser(parseCount);
  if (value === "repeated") option.argParser((text, earlier: string[] = []) => [...earlier, text]);
  if (value === "list") option.argParser((text, earlier: string[] = []) => [...earlier, ...parseList(text, choices)]);
  return option;
}

function parseCount(text: string): number {
  if (!/^[1-9]\d{0,14}$/.test(text)) throw new InvalidArgumentError("Give a whole number above zero.");
  return Number(text);
}

function parseList(text: string, choices: readonly string[] | undefined): string[] {
  const items = text
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);
  if (choices && items.some((item) => !choices.includes(item))) {
    throw new InvalidArgumentError(`Allowed choices are ${choices.join(", ")}.`);
  }
  return items;
}
