import { type Config, SETTING_TYPES } from "./schema.ts";
import { type Assignment, validateConfig } from "./validate.ts";

/** Reads the output of `git config -z --show-origin`. Every value of a list counts; otherwise the last one wins. */
export function parseGitConfig(listing: string): Promise<Config> {
  const given = new Map<string, { value: string; origin: string }[]>();
  // A key without a value is git's way to say true.
  for (const [, origin = "", key = "", value = "true"] of listing.matchAll(RECORD)) {
    // git reports keys in lower case.
    const name = [...SETTING_TYPES.keys()].find((known) => known.toLowerCase() === key.toLowerCase()) ?? key;
    const values = name === "omit" ? value.split(",").map((section) => section.trim()) : [value];
    given.set(name, [...(given.get(name) ?? []), ...values.map((one) => ({ value: one, origin }))]);
  }
  const assignments = [...given].map(([name, values]): Assignment => {
    const all = values.map(({ value }) => value);
    return {
      name,
      value: SETTING_TYPES.get(name) === "array" ? all : all.at(-1),
      where: (item = -1) => `handoff.${name} in git config (${values.at(item)?.origin.replace(/^file:|:$/g, "")})`,
    };
  });
  return validateConfig(assignments);
}

const RECORD = /([^\0]*)\0handoff\.([^\n\0]*)(?:\n([^\0]*))?\0/gy;
