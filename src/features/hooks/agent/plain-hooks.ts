import { parse, stringify } from "smol-toml";
import type { AgentHooks, HookSetup } from "../../../agents/agent.ts";
import { asArray, asObject, asString } from "../../../base/json.ts";
import type { Scope } from "../install/scope.ts";
import { hookCommand, scopeOf, secondsFor } from "./command-line.ts";

// Hooks in a file that is not JSON. Each is a run of lines, and is known by its command: an agent that saves its
// settings drops any comment that could mark it.

interface Syntax {
  /** What a new file starts with. */
  opening: string;
  entry(event: string, command: string, seconds: number): string;
  /** Matches each entry, whoever wrote it. */
  entries: RegExp;
  commandIn(entry: string): string | undefined;
  /** Why no entry can be added to a file that has none of ours. */
  faultIn(text: string): string | undefined;
}

const SHEBANG = "#!/bin/sh\n";

const SYNTAXES: Record<NonNullable<HookSetup["format"]>, Syntax> = {
  script: {
    opening: SHEBANG,
    entry: (_event, command) => `${command}\n`,
    entries: /^sh -c .*(?:\r?\n|$)/gm,
    commandIn: (entry) => entry.trim(),
    // Only one command can read the event from standard input.
    faultIn: (text) => (/^(?:#!.*)?$/.test(text.trim()) ? undefined : "is a script of your own"),
  },
  toml: {
    opening: "",
    entry: (event, command, timeout) => stringify({ hooks: [{ event, command, timeout }] }).replace(/\n*$/, "\n"),
    entries: /^\[\[hooks\]\]\r?\n(?:\w+ *=.*(?:\r?\n|$))+/gm,
    commandIn: (entry) => asString(asObject(asArray(tomlIn(entry)?.hooks)[0]).command),
    faultIn(text) {
      if (!tomlIn(text)) return "is not valid TOML";
      return tomlIn(`${text}\n[[hooks]]`) ? undefined : 'has a "hooks" that is not written as [[hooks]] tables';
    },
  },
};

function tomlIn(text: string): Record<string, unknown> | undefined {
  try {
    return parse(text.replace(/^\ufeff/, ""));
  } catch {
    return undefined;
  }
}

/** One agent's hooks of one scope, in such a file. */
export interface PlainHooks {
  /** Why the file must be left alone, to follow its name in a sentence. */
  faultIn(text: string): string | undefined;
  has(text: string): boolean;
  /** The events that lack today's entry. */
  missing(text: string): string[];
  add(text: string): string;
  /** Null if nothing else is in the file. */
  strip(text: string): string | null;
}

/** Undefined for an agent whose settings are JSON. */
export function plainHooks(name: string, hooks: AgentHooks, scope: Scope): PlainHooks | undefined {
  const { format, events } = hooks.settings;
  if (!format) return undefined;
  const syntax = SYNTAXES[format];
  const commandOf = (event: string): string => hookCommand(name, hooks, event, scope);
  const scopeIn = (entry: string): string | undefined => scopeOf(syntax.commandIn(entry) ?? "");
  const without = (text: string, isMeant: (found: string | undefined) => boolean): string =>
    text.replace(syntax.entries, (entry) => (isMeant(scopeIn(entry)) ? "" : entry));
  const withoutOurs = (text: string): string => without(text, (found) => found === scope);

  function missing(text: string): string[] {
    const commands = (text.match(syntax.entries) ?? []).map(syntax.commandIn);
    return events.filter((event) => !commands.includes(commandOf(event)));
  }

  return {
    faultIn: (text) => syntax.faultIn(without(text, Boolean)),
    has: (text) => withoutOurs(text) !== text,
    missing,
    add(text) {
      if (missing(text).length === 0) return text;
      const rest = withoutOurs(text) || syntax.opening;
      const added = events.map((event) => syntax.entry(event, commandOf(event), secondsFor(event))).join("");
      const lines = `${rest === "" || rest.endsWith("\n") ? "" : "\n"}${added}`;
      return rest + (format === "toml" && rest.includes("\r\n") ? lines.replaceAll("\n", "\r\n") : lines);
    },
    strip(text) {
      const rest = withoutOurs(text);
      return rest !== text && rest.trim() === syntax.opening.trim() ? null : rest;
    },
  };
}
