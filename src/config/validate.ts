import { isDeepStrictEqual } from "node:util";
import { distance } from "fastest-levenshtein";
import { invalidConfig } from "../base/errors.ts";
import { asObject } from "../base/json.ts";
import { KIB, MIB } from "../base/limits.ts";
import { Config, LAUNCH_NAME, SETTING_GROUPS, SETTING_TYPES, settingType } from "./schema.ts";
import { PROMPT } from "./settings.ts";

/** One setting as a file or git's config gives it. */
export interface Assignment {
  /** Dotted, as in `redact.patterns`. */
  name: string;
  value: unknown;
  /** The file and line of the setting, or of one item in its list. Only asked for a message. */
  where(item?: number): string;
}

const MAX_ITEMS = 1000;

/** Takes what is worth saying about settings that still work. */
export type Notify = (notice: string) => void;

export async function validateConfig(assignments: readonly Assignment[], notify?: Notify): Promise<Config> {
  const data: Record<string, unknown> = {};
  for (const assignment of assignments) {
    // With all its items commented out, a list of what is allowed must not turn into no limit.
    const given = assignment.name === "publish.remotes" ? (assignment.value ?? []) : assignment.value;
    const value = coerce(given, typeOf(assignment));
    if (Array.isArray(value) && value.length > MAX_ITEMS) {
      throw invalidConfig(
        `${assignment.where()}: ${assignment.name} has more than ${MAX_ITEMS} items.`,
        "Shorten the list.",
      );
    }
    const [group = "", key] = assignment.name.split(".");
    if (value !== null) data[group] = key ? { ...asObject(data[group]), [key]: value } : value;
  }
  const locate = (name: string, item?: number) => assignments.findLast((one) => one.name === name)?.where(item);

  const parsed = Config.safeParse(data, { reportInput: true });
  if (!parsed.success) {
    const [issue] = parsed.error.issues;
    const name = issue?.path.filter((step) => typeof step === "string").join(".") ?? "";
    const item = issue?.path.find((step) => typeof step === "number");
    const choices = issue?.code === "invalid_value" ? issue.values.map(String) : [];
    const hint = choices.length > 0 ? suggest(String(issue?.input), choices) : MEND;
    throw invalidConfig(`${locate(name, item)}: ${name} ${issue?.message}.`, hint);
  }
  const { forge, redact } = parsed.data;
  if (forge?.url && !forge.kind) {
    throw invalidConfig(
      `${locate("forge.url")}: forge.url needs forge.kind beside it.`,
      "Set it to github, gitlab or gitea.",
    );
  }
  if (redact?.patterns?.length) {
    const { checkPatterns } = await import("./check-patterns.ts");
    const isList = assignments.some(({ name, value }) => name === "redact.patterns" && Array.isArray(value));
    const describe = (index: number) => `${locate("redact.patterns", index)}: redact.patterns`;
    const { patterns, notices } = checkPatterns(redact.patterns, isList, describe);
    redact.patterns = patterns;
    for (const notice of notices) notify?.(notice);
  }
  return parsed.data;
}

const MEND = "Correct that value, or remove the setting.";

function typeOf({ name, where }: Assignment): string {
  const type = settingType(name);
  if (type === "command" && !LAUNCH_NAME.test(name.slice(name.indexOf(".") + 1))) {
    throw invalidConfig(
      `${where()}: ${JSON.stringify(name.slice(0, 60))} does not end in a name for an agent.`,
      "Use lower-case letters, digits and dashes, and start with a letter.",
    );
  }
  if (type) return type;
  const names = [...SETTING_TYPES.keys()].filter((known) => known !== "$schema");
  const members = names.filter((known) => known.startsWith(`${name}.`));
  if (members.length > 0) {
    throw invalidConfig(
      `${where()}: ${name} is a group of settings and takes no value.`,
      `Set ${members.join(" or ")}.`,
    );
  }
  if (name === "$import") {
    throw invalidConfig(`${where()}: $import is not supported.`, "Write the settings into this file.");
  }
  throw invalidConfig(
    `${where()}: there is no setting ${JSON.stringify(name.slice(0, 60))}.`,
    suggest(name, names, SETTING_GROUPS),
  );
}

/** git's config holds only text, and people write `yes`, `16k` and one item without a list in files too. */
function coerce(value: unknown, type: string): unknown {
  // To YAML, `{prompt}` without quotes is a mapping.
  if (type === "command" && Array.isArray(value))
    return value.map((item: unknown) => (isDeepStrictEqual(item, { prompt: null }) ? PROMPT : item));
  if (typeof value !== "string") return value;
  if (type === "array" || type === "command") return [value];
  if (type === "boolean" && /^(?:true|yes|on|1)$/i.test(value)) return true;
  if (type === "boolean" && /^(?:false|no|off|0|)$/i.test(value)) return false;
  const size = type === "number" ? /^(\d+) ?(?:([km])(?:i?b)?)?$/.exec(value.toLowerCase()) : null;
  if (size) return Number(size[1]) * (size[2] === "k" ? KIB : size[2] === "m" ? MIB : 1);
  return value;
}

/** A hint for a word that is none of `choices`: the one that was probably meant, or else all of them. */
function suggest(word: string, choices: readonly string[], groups: readonly string[] = []): string {
  const letters = (text: string) => text.toLowerCase().replace(/[^a-z]/g, "");
  const lastPart = (text: string) => text.slice(text.lastIndexOf(".") + 1);
  const nearest = (part: (text: string) => string) => {
    const typed = letters(part(word.slice(0, 100)));
    const [best] = [...choices, ...groups]
      .map((choice) => ({ choice, edits: distance(typed, letters(part(choice))) }))
      .toSorted((a, b) => a.edits - b.edits);
    return best && best.edits <= Math.min(3, Math.ceil(typed.length / 3)) ? best.choice : undefined;
  };
  // The last part alone finds a setting that stands at the wrong level.
  const meant = nearest((text) => text) ?? nearest(lastPart);
  return meant ? `Did you mean ${meant}?` : `Use one of: ${choices.join(", ")}.`;
}
