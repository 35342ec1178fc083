import { AGENTS, PROVIDERS } from "../agents/index.ts";
import type { Terminal } from "./terminal.ts";

/** One description of a command feeds its parser, its help, the manual and the shell completions. */
export interface Command<Flags = never> {
  summary: string;
  /** Paragraphs for the help and the manual. */
  description: string;
  /** Such as `[HANDOFF]` or `<COMMAND...>`. */
  operands?: { syntax: string; description: string }[];
  options: Option[];
  examples: { command: string; purpose: string }[];
  /** Everything after the first operand belongs to another program. */
  passThrough?: boolean;
  /** Describes the words after `--`, which are no operands: they arrive as the flag `forwarded`. */
  forwards?: string;
  /** Calls the feature and prints. Resolves to the exit status. */
  run(terminal: Terminal, operands: string[], flags: Flags, loadCatalog: () => Promise<Catalog>): Promise<number>;
}

/** Every command, by name. */
export type Catalog = ReadonlyMap<string, Command>;

export interface Option {
  /** Such as `--limit <N>`. */
  syntax: string;
  description: string;
  choices?: readonly string[];
  /** The command itself judges a value that is none of the choices. */
  allowsOthers?: boolean;
  /** `count` is a whole number above zero, `repeated` collects every use, and `list` also splits at commas. */
  value?: "count" | "repeated" | "list";
}

export function flagOf({ syntax }: Option): string {
  return syntax.replace(/ .*/, "");
}

export function takesValue({ syntax }: Option): boolean {
  return syntax.includes(" ");
}

export const EXIT = { done: 0, failed: 1, usage: 2, lookFirst: 3 } as const;

export const JSON_OPTION: Option = { syntax: "--json", description: "print JSON" };
export const REMOTE_OPTION: Option = { syntax: "--remote <NAME>", description: "the remote that holds the handoffs" };
export const NO_FETCH_OPTION: Option = { syntax: "--no-fetch", description: "use only what is already in this clone" };

export const PULL_OPTION: Option = {
  syntax: "--pr <NUMBER>",
  description: "the newest handoff of this pull request, with its unresolved review comments; a URL works too",
};

export const HANDOFF_OPERAND = {
  syntax: "[HANDOFF]",
  description: "a .yaml file, a branch, the start of an id, or a revision",
};

export const AGENT_NAMES = AGENTS.map(({ name }) => name);

export const PROVIDER_OPTION: Option = {
  syntax: "--provider <NAME>",
  description: "only this agent",
  choices: PROVIDERS.map(({ name }) => name),
};
