import type { ConfigEntry } from "../git/config.ts";
import { type Config, SETTING_TYPES, settingType } from "./schema.ts";
import type { Policy } from "./settings.ts";
import { type Assignment, type Notify, validateConfig } from "./validate.ts";

/** Every value of a list counts, and of a command those in the last file that has any; otherwise the last one wins. */
export function parseGitConfig(entries: readonly ConfigEntry[], notify?: Notify): Promise<Config> {
  const given = new Map<string, { value: string; origin: string }[]>();
  for (const { key, value, origin } of entries) {
    // git reports keys in lower case.
    const name = [...SETTING_TYPES.keys()].find((known) => known.toLowerCase() === key.toLowerCase()) ?? key;
    const values = name === "omit" ? value.split(",").map((section) => section.trim()) : [value];
    given.set(name, [...(given.get(name) ?? []), ...values.map((one) => ({ value: one, origin }))]);
  }
  const assignments = [...given].map(([name, found]): Assignment => {
    const type = settingType(name);
    const values = type === "command" ? found.filter(({ origin }) => origin === found.at(-1)?.origin) : found;
    const all = values.map(({ value }) => value);
    return {
      name,
      value: type === "array" || type === "command" ? all : all.at(-1),
      where: (item = -1) => `handoff.${name} in ${placeOf(values.at(item)?.origin ?? "")}`,
    };
  });
  return validateConfig(assignments, notify);
}

/** One for each of git's files, so that a clone's `open` does not lift a global `never`. */
export function policiesIn(entries: readonly ConfigEntry[]): Promise<Policy[]> {
  const limits = entries.filter(({ key }) => /^(?:omit|redact|changes|publish)(?:\.|$)/i.test(key));
  const policies = [...new Set(limits.map(({ origin }) => origin))].map(async (origin) => ({
    file: placeOf(origin),
    config: await parseGitConfig(limits.filter((entry) => entry.origin === origin)),
  }));
  return Promise.all(policies);
}

function placeOf(origin: string): string {
  return `git config (${origin.replace(/^file:|:$/g, "")})`;
}
