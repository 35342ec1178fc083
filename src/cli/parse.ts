import { Argument, CommanderError, Option as Flag, InvalidArgumentError, Command as Parser } from "commander";
import { badUsage, type HandoffError } from "../base/errors.ts";
import { type Command, flagOf, type Option } from "../terminal/command.ts";

type Syntax = Pick<Command, "options" | "operands" | "passThrough" | "forwards">;
type Parsed = "help" | { operands: string[]; flags: Record<string, unknown> };

const HELP = "handoff.help";

/** `--dry-run` sets `dryRun`, and `--no-fetch` sets `fetch` to false. A flag that was not given sets nothing. */
export function parseArguments(name: string | undefined, command: Syntax, words: string[]): Parsed {
  const end = command.forwards ? words.indexOf("--") : -1;
  const args = end === -1 ? words : words.slice(0, end);
  const parser = parserOf(name, command).on("option:help", () => {
    // At once, as commander's own -h would wait for the rest of the line to be valid.
    throw new CommanderError(0, HELP, "");
  });
  for (const flag of parser.options.filter(({ required }) => required)) {
    const { long, parseArg } = flag;
    flag.argParser<unknown>((text, earlier) => {
      // commander takes any word for a value. A forgotten one must not swallow the next flag, least of all --dry-run.
      const isNextWord = args.some((arg, index) => arg === long && args[index + 1] === text);
      if (isNextWord && command.options.map(flagOf).includes(text)) parser.error(`${long} needs a value`);
      return parseArg?.(text, earlier);
    });
  }

  try {
    parser.parse(args, { from: "user" });
    // commander takes `-5` for an operand, but a user of `git log` means a flag.
    const [first = ""] = parser.args;
    if (/^-./.test(first) && !args.includes("--")) parser.error(`Unknown option '${first}'`);
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.code === HELP) return "help";
    const message = clearerMessage(error, parser, command) ?? error.message;
    throw asUsageError({ message }, `Run \`${parser.name()} -h\` for its flags and examples.`);
  }
  const given = Object.entries(parser.opts()).filter(([key]) => parser.getOptionValueSource(key) === "cli");
  if (end !== -1) given.push(["forwarded", words.slice(end + 1)]);
  return { operands: parser.args, flags: Object.fromEntries(given) };
}

/** Throws commander's error, which suggests the nearest of `names`. */
export function refuseCommand(word: string, names: readonly string[]): never {
  const parser = parserOf(undefined, { options: [] }).exitOverride((error) => {
    throw asUsageError(error, "Run `git handoff -h` for the list of commands.");
  });
  for (const name of names) parser.command(name);
  parser.parse(["--", word], { from: "user" });
  throw new Error(`${word} is a command.`);
}

/** A parser that neither prints nor exits. */
export function parserOf(name: string | undefined, { options, operands = [], passThrough = false }: Syntax): Parser {
  const parser = new Parser(name ? `git handoff ${name}` : "git handoff")
    .exitOverride()
    .configureOutput({ outputError: () => {} })
    .helpOption(false)
    .helpCommand(false)
    .passThroughOptions(passThrough);
  for (const { syntax, description } of operands) parser.addArgument(new Argument(syntax, description));
  for (const option of options) {
    const flag = new Flag(option.syntax, option.description);
    if (option.choices) flag.choices(option.choices);
    flag.argParser<unknown>((text, earlier) => {
      // commander would let the later of --session and --no-session win.
      if (flag.negate ? typeof earlier === "string" : earlier === false) {
        parser.error(`${flag.long} contradicts an earlier flag`);
      }
      return flag.required ? parseValue(option, text, earlier) : !flag.negate;
    });
    parser.addOption(flag);
  }
  return parser.option("-h, --help", "show this help");
}

function parseValue({ value, choices, allowsOthers }: Option, text: string, earlier: unknown): unknown {
  const items = value === "list" ? text.split(",").flatMap((item) => item.trim() || []) : [text];
  const unknown = choices && items.find((item) => !choices.includes(item));
  if (choices && unknown !== undefined && !allowsOthers) {
    throw new InvalidArgumentError(
      `${unknown === text ? "" : `There is no '${unknown}'. `}Choose from ${choices.join(", ")}.`,
    );
  }
  if (value === "list" || value === "repeated") return [...(Array.isArray(earlier) ? earlier : []), ...items];
  if (value !== "count") return text;
  if (/^[1-9]\d{0,14}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It needs a whole number above zero.");
}

/** For the mistakes whose cause commander does not name. */
function clearerMessage(
  { code }: CommanderError,
  { args }: Parser,
  { operands = [], options }: Syntax,
): string | undefined {
  const missing = operands[args.length];
  if (code === "commander.missingArgument" && missing) return `${missing.syntax} is missing: ${missing.description}`;
  if (code === "commander.excessArguments") return `'${args[operands.length]}' is one argument too many`;
  const [word] = args.find((arg) => arg.startsWith("-"))?.split("=") ?? [];
  const isSwitch = code === "commander.unknownOption" && options.some(({ syntax }) => syntax === word);
  return isSwitch ? `${word} takes no value` : undefined;
}

/** commander's message, as sentences on one line. */
function asUsageError({ message }: { message: string }, hint: string): HandoffError {
  const sentences = message
    .replace(/^error: (.)/, (_, letter: string) => letter.toUpperCase())
    .replace(/\n\((Did you mean .*)\)$/, ". $1")
    .replace(/(?<![.?])$/, ".");
  return badUsage(sentences, hint);
}
