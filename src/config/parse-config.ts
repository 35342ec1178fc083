import { HandoffError } from "../base/errors.ts";
import { asObject, isObject, parseJson } from "../base/json.ts";
import { lineOf, parseDocument } from "../base/parse-document.ts";
import { isManifest, MANIFEST_KEY } from "./files.ts";
import { type Config, REPOSITORY_SETTINGS, SETTING_GROUPS, settingType } from "./schema.ts";
import { type Assignment, type Notify, validateConfig } from "./validate.ts";

export interface RepositoryConfig {
  /** Only what a repository may set. */
  config: Config;
  /** What it asked for in vain, or seems to have mistyped. */
  notices: string[];
}

export async function parseUserConfig(text: string, name: string, notify?: Notify): Promise<Config> {
  return validateConfig(assignmentsIn(text, name), notify);
}

/** `name` is the file's path in the repository: one of `REPOSITORY_CONFIG_FILES`, with any prefix for messages. */
export async function parseRepositoryConfig(text: string, name: string): Promise<RepositoryConfig> {
  const assignments = assignmentsIn(text, name);
  const refused = assignments.filter((one) => settingType(one.name) && !REPOSITORY_SETTINGS.has(one.name));
  const notices = refused.map(
    (one) =>
      `${one.where()}: ${one.name} is ignored, because a repository may only tighten settings. ` +
      `If you want it, set it with \`git config handoff.${one.name} VALUE\`.`,
  );
  const allowed = assignments.filter((one) => !refused.includes(one));
  return { config: await validateConfig(allowed, (notice) => notices.push(notice)), notices };
}

function assignmentsIn(text: string, name: string): Assignment[] {
  const top = isManifest(name) ? [MANIFEST_KEY] : [];
  const where = (path: (string | number)[]) => `${name}, line ${lineOf(text, [...top, ...path])}`;
  const document = isManifest(name)
    ? settingsOfManifest(text, name)
    : parseDocument(text, { name, code: "invalid-config" });
  if (document === null || document === undefined) return [];
  if (!isObject(document)) {
    throw new HandoffError("invalid-config", `${where([])}: this is not a set of settings.`, {
      hint: "Write YAML or JSON with one `name: value` for each setting, such as `maxBytes: 16384`.",
    });
  }
  const assignment = (path: string[], value: unknown): Assignment => ({
    name: path.join("."),
    value,
    where: (item) => where(item === undefined ? path : [...path, item]),
  });
  const assignments = Object.entries(document).flatMap(([key, value]) =>
    // A group whose members are all commented out is null.
    (isObject(value) && !settingType(key)) || (value === null && SETTING_GROUPS.includes(key))
      ? Object.entries(asObject(value)).map(([member, inner]) => assignment([key, member], inner))
      : [assignment([key], value)],
  );
  refuseRepeats(assignments);
  return assignments;
}

function settingsOfManifest(text: string, name: string): unknown {
  const manifest = parseJson(text);
  if (manifest !== undefined) return asObject(manifest)[MANIFEST_KEY];
  throw new HandoffError(
    "invalid-config",
    `${name} is not valid JSON, so its "${MANIFEST_KEY}" settings cannot be read.`,
    {
      hint: "Correct the file, or move those settings to .handoffrc.",
    },
  );
}

/** A setting can be written both nested and dotted, and one of the two would be lost. */
function refuseRepeats(assignments: readonly Assignment[]): void {
  const seen = new Set<string>();
  for (const { name, where } of assignments) {
    if (seen.has(name)) {
      throw new HandoffError("invalid-config", `${where()}: ${name} is set twice.`, { hint: "Join the two." });
    }
    seen.add(name);
  }
}
