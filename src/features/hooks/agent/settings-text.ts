import { isDeepStrictEqual } from "node:util";
import { type JSONPath, type Node, type ParseError, parseTree, stripComments } from "jsonc-parser/lib/esm/main.js";
import type { AgentHooks, HookSetup } from "../../../agents/agent.ts";
import { asArray, asObject, asString, isObject, type JsonObject, parseJson } from "../../../base/json.ts";
import type { Scope } from "../install/scope.ts";
import { hookCommand, scopeOf, secondsFor } from "./command-line.ts";
import { append, remove, replace } from "./json-edits.ts";

/** Why a settings file must be left alone, to follow its name in a sentence; undefined if it can be edited. */
export function faultIn(text: string, setup: HookSetup): string | undefined {
  if (text.trim() === "") return undefined;
  const settings = parse(text, setup);
  if (settings === undefined) return `is not valid JSON${placeOfError(text, setup)}`;
  if (!isObject(settings)) return "does not hold a JSON object";
  const root = parseTree(text);
  const events = root?.children?.find((property) => property.children?.[0]?.value === setup.key)?.children?.[1];
  if (repeatsKey(root) || repeatsKey(events)) return "has the same key twice";
  if (events && events.type !== "object") return `has a "${setup.key}" that is not an object`;
  const lists = eventsIn(text, setup);
  const odd = setup.events.find((event) => event in lists && !Array.isArray(lists[event]));
  return odd && `has a "${odd}" that is not a list`;
}

/** Our entries go last and then stay in place, because Codex records trust by a hook's position. */
export function withHooks(original: string, name: string, hooks: AgentHooks, scope: Scope = "local"): string {
  const setup = hooks.settings;
  let text = original.trim() === "" ? "{}\n" : original;
  if (setup.versioned && !("version" in settingsIn(text, setup))) text = append(text, [], 1, "version");
  if (!(setup.key in settingsIn(text, setup))) text = append(text, [], {}, setup.key);
  for (const event of narrowEvents(text, setup, scope)) {
    // In a group that is shared, the user's handlers keep their matcher, and ours moves out.
    const [path = []] = ourPaths(text, setup, event, scope);
    text = path.length === 3 ? replace(text, [...path, "matcher"], setup.shell?.matcher) : remove(text, path);
  }
  for (const event of missingEvents(text, name, hooks, scope)) {
    const entry = hookEntry(name, hooks, event, scope);
    const [outdated] = ourPaths(text, setup, event, scope);
    if (outdated?.length === 3) text = replace(text, outdated, entry);
    else if (outdated) text = replace(text, outdated, handlersOf(entry, setup)[0]);
    else if (event in eventsIn(text, setup)) text = append(text, [setup.key, event], entry);
    else text = append(text, [setup.key], [entry], event);
  }
  return text;
}

/** Takes out our handlers, and whatever list or object held nothing else. */
export function withoutHooks(original: string, setup: HookSetup, scope: Scope = "local"): string {
  let text = original;
  for (const event of Object.keys(eventsIn(text, setup))) {
    const paths = ourPaths(text, setup, event, scope);
    for (const path of paths.toReversed()) text = remove(text, path);
    if (paths.length > 0 && entriesOf(text, setup, event).length === 0) text = remove(text, [setup.key, event]);
  }
  return text !== original && Object.keys(eventsIn(text, setup)).length === 0 ? remove(text, [setup.key]) : text;
}

/** The events that lack today's handler. */
export function missingEvents(text: string, name: string, hooks: AgentHooks, scope: Scope = "local"): string[] {
  const setup = hooks.settings;
  return setup.events.filter((event) => {
    // The team's handler does all that the clone's would, and the file is tracked.
    if (scope === "local" && ourPaths(text, setup, event, "shared").length > 0) return false;
    const [wanted] = handlersOf(hookEntry(name, hooks, event, scope), setup);
    const handlers = entriesOf(text, setup, event).flatMap((entry) => handlersOf(entry, setup));
    return !handlers.some((handler) => isDeepStrictEqual(handler, wanted));
  });
}

export function hasHooks(text: string, setup: HookSetup, scope: Scope): boolean {
  return setup.events.some((event) => ourPaths(text, setup, event, scope).length > 0);
}

/** The events whose handler still has the first release's matcher, though the agent has other shells too. */
export function narrowEvents(text: string, setup: HookSetup, scope: Scope): string[] {
  const { events = [], matcher } = setup.shell ?? {};
  return events.filter((event) => {
    const [, , index] = ourPaths(text, setup, event, scope)[0] ?? [];
    const found = asObject(entriesOf(text, setup, event)[Number(index)]).matcher;
    return found === FIRST_MATCHER && found !== matcher;
  });
}

/** Where our handlers are: each one's entry, or the handler itself in a group that it shares with the user's. */
export function ourPaths(text: string, setup: HookSetup, event: string, scope: Scope): JSONPath[] {
  return entriesOf(text, setup, event).flatMap((entry, index): JSONPath[] => {
    const handlers = handlersOf(entry, setup);
    const ours = handlers.flatMap((handler, position) => (isOurHandler(handler, scope) ? [position] : []));
    if (ours.length > 0 && ours.length === handlers.length) return [[setup.key, event, index]];
    return ours.map((position) => [setup.key, event, index, "hooks", position]);
  });
}

export function settingsIn(text: string, setup: HookSetup): JsonObject {
  return asObject(parse(text, setup));
}

function parse(text: string, { allowsComments }: HookSetup): unknown {
  const json = text.replace(/^\ufeff/, "");
  return parseJson(allowsComments ? stripComments(json) : json);
}

/** Such as " (a comment in line 3)". */
function placeOfError(text: string, { allowsComments }: HookSetup): string {
  const errors: ParseError[] = [];
  parseTree(text.replace(/^\ufeff/, " "), errors, { disallowComments: !allowsComments });
  if (!errors[0]) return "";
  const [before, rest] = [text.slice(0, errors[0].offset), text.slice(errors[0].offset)];
  const isAfterComma = /^[\]}]/.test(rest) && stripComments(before).trimEnd().endsWith(",");
  const cause = /^\/[/*]/.test(rest) ? "a comment" : isAfterComma ? `a comma before the ${rest[0]}` : "a mistake";
  return ` (${cause} in line ${before.split(/\r\n?|\n/).length})`;
}

function eventsIn(text: string, setup: HookSetup): JsonObject {
  return asObject(settingsIn(text, setup)[setup.key]);
}

function entriesOf(text: string, setup: HookSetup, event: string): readonly unknown[] {
  return asArray(eventsIn(text, setup)[event]);
}

function handlersOf(entry: unknown, { grouped }: HookSetup): readonly unknown[] {
  return grouped ? asArray(asObject(entry).hooks) : [entry];
}

/** An edit would go to the first of the two, and the agent would read the last. */
function repeatsKey(node: Node | undefined): boolean {
  const keys = node?.type === "object" ? (node.children ?? []).map((property) => property.children?.[0]?.value) : [];
  return new Set(keys).size < keys.length;
}

// Codex trusts a hook by the hash of its definition. A change to anything below makes every user review it again.

const FIRST_MATCHER = "Bash";

/** What is listed under an event in the agent's settings. */
function hookEntry(name: string, hooks: AgentHooks, event: string, scope: Scope): object {
  const handler = hooks.settings.handler(hookCommand(name, hooks, event, scope), secondsFor(event));
  const { grouped, shell } = hooks.settings;
  return {
    ...(shell?.events.includes(event) && { matcher: shell.matcher }),
    ...(grouped ? { hooks: [handler] } : handler),
  };
}

function isOurHandler(handler: unknown, scope: Scope): boolean {
  const { command, bash } = asObject(handler);
  return scopeOf(asString(command ?? bash) ?? "") === scope;
}
