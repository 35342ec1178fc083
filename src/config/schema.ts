import * as z from "zod/mini";
import { BUNDLE_BYTES } from "../base/limits.ts";
import { isAbsolutePath } from "../base/paths.ts";
import { OMITTABLE_SECTIONS } from "../core/bundle/sections.ts";
import { PROMPT } from "./settings.ts";

const setting = <Value extends z.ZodMiniType>(value: Value, description: string) =>
  z.optional(value).check(z.meta({ description }));

/** What git takes for the last part of a key, which it puts in lower case. */
export const LAUNCH_NAME = /^[a-z][a-z0-9-]*$/;

// Each error completes the sentence "<setting> …".
const Text = z.string("must be text; put it in quotes").check(z.minLength(1, "must not be empty"));
const listOf = <Item extends z.ZodMiniType>(item: Item) => z.array(item, "must be a list");
const BYTES = `must be a number of bytes from ${BUNDLE_BYTES.least} to ${BUNDLE_BYTES.most}`;

const Folder = Text.check(
  z.refine((path) => isAbsolutePath(path) || /^~(?:[\\/]|$)/.test(path), "must be an absolute path, or start with ~/"),
);
// These become arguments of git.
const Glob = Text.check(
  z.maxLength(500, "must have at most 500 characters"),
  z.refine((glob) => !glob.includes("\0"), "must not hold a NUL character"),
);
const Address = Glob.check(
  z.regex(
    /^(?:[A-Za-z]:[\\/].*|\/.*|(?:\[[^\]]+\]|[^\s/:@,~.][^\s/:@,]*)(?::\d+)?(?:\/[^\s,]*)?)$/,
    "must hold a host/path such as github.com/acme/*, with no scheme or user, or the absolute path of a folder",
  ),
  // A remote's name, or a server alone, would match nothing.
  z.regex(/[\\/]|\*\*/, "must hold a host/path such as github.com/acme/*, not a remote's name or a server alone"),
);
const Recipient = Text.check(
  z.refine(
    (key) => !/AGE-SECRET-KEY/i.test(key),
    "holds a secret key, which must never be shared: list the line that `git handoff key` prints",
  ),
  z.regex(
    /^age1[02-9ac-hj-np-z]{58}$/,
    "must hold one X25519 age key in each item, as `git handoff key` prints it: age1 and 58 more characters",
  ),
);
const Flag = z.boolean("must be true or false");
const Remote = Text.check(z.regex(/^[^-\s]\S*$/, "must be the name of a remote, such as origin"));
const Ref = Text.check(
  z.regex(/^refs(?:\/\w[\w.-]*){2,}$/, "must be a full ref name, such as refs/handoff/store"),
  z.refine((ref) => !/\.\.|\.$|\.lock(?:\/|$)/.test(ref), "is not a ref name that git accepts"),
);

const LaunchCommand = z
  .array(
    z
      .string("must hold only text; put each item in quotes")
      .check(z.regex(/^[^\0]*$/, "must not hold a NUL character")),
    "must be a list",
  )
  .check(
    z.refine(
      ([program = "", ...args]) =>
        program !== "" && !program.includes(PROMPT) && args.some((arg) => arg.includes(PROMPT)),
      `must list the program and then each argument as an item of its own, with ${PROMPT} in one of them`,
    ),
  );

export const Config = z.strictObject({
  $schema: z.optional(Text),
  maxBytes: setting(
    z.int(BYTES).check(z.gte(BUNDLE_BYTES.least, BYTES), z.lte(BUNDLE_BYTES.most, BYTES)),
    "The largest size of a bundle. A repository can only lower it.",
  ),
  omit: setting(listOf(z.enum(OMITTABLE_SECTIONS, "must name a section")), "Sections left out of every bundle."),
  redact: z.optional(
    z.strictObject({
      patterns: setting(listOf(Text), "Regular expressions (RE2 syntax) whose matches are masked."),
      allow: setting(listOf(Text), "Exact values that are not secrets. User only."),
      personal: setting(Flag, "Also mask e-mail addresses. If any place says true, that wins."),
    }),
  ),
  tests: z.optional(
    z.strictObject({
      commands: setting(listOf(Text), "Further commands that count as tests."),
      required: setting(listOf(Text), "Commands that must have passed for `pr --require-current`."),
    }),
  ),
  changes: z.optional(
    z.strictObject({
      exclude: setting(listOf(Glob), "Globs of files that never travel with `--with-changes`."),
      include: setting(listOf(Glob), "Globs of files that travel although they seem to hold a secret. User only."),
    }),
  ),
  publish: z.optional(
    z.strictObject({
      mode: setting(
        z.enum(["open", "encrypted", "never"], "must be open, encrypted or never"),
        "What may reach a remote or a comment. The strictest wins.",
      ),
      remotes: setting(listOf(Address), "Globs of host/path. Publishing anywhere else is refused."),
      recipients: setting(listOf(Recipient), "The age keys that can read what is published in the mode encrypted."),
    }),
  ),
  allowedRoots: setting(listOf(Folder), "Folders whose sessions may be read besides this repository's. User only."),
  remote: setting(Remote, "The remote that holds the handoffs. User only."),
  ref: setting(Ref, "The store's ref on the remote. User only."),
  publishOnPush: setting(Flag, "Publish handoffs with every `git push`. User only."),
  sign: setting(Flag, "Sign what you publish, with the SSH key in git's user.signingKey. User only."),
  launch: setting(
    z.record(z.string().check(z.regex(LAUNCH_NAME)), LaunchCommand),
    "For each NAME, the program and arguments that `resume --in NAME` starts, with {prompt} for the prompt. User only.",
  ),
  forge: z.optional(
    z.strictObject({
      kind: setting(
        z.enum(["github", "gitlab", "gitea", "forgejo"], "must name a forge"),
        "The kind of forge, for a server whose name does not show it. User only.",
      ),
      url: setting(
        Text.check(z.regex(/^https?:\/\/[^\s/@]+(?:\/\S*)?$/, "must be an http(s) URL without credentials")),
        "Where the forge's API is. User only.",
      ),
    }),
  ),
});

/** What one source says. Nothing is filled in. */
export type Config = z.output<typeof Config>;

/** The type of each setting's value, by its dotted name. */
export const SETTING_TYPES: ReadonlyMap<string, string> = new Map(typesIn(Config, ""));

/** The same for any name, since the members of `launch` are the user's to name. */
export function settingType(name: string): string | undefined {
  return /^launch\.[^.]+$/.test(name) ? "command" : SETTING_TYPES.get(name);
}

export const SETTING_GROUPS = Object.keys(Config.shape).filter((key) => !SETTING_TYPES.has(key));

function typesIn(group: z.core.$ZodObject, prefix: string): [string, string][] {
  return Object.entries(group._zod.def.shape).flatMap(([key, optional]): [string, string][] => {
    const value = optional instanceof z.ZodMiniOptional ? optional._zod.def.innerType : optional;
    if (value instanceof z.ZodMiniRecord) return [[`${key}.NAME`, "command"]];
    return value instanceof z.ZodMiniObject ? typesIn(value, `${key}.`) : [[prefix + key, value._zod.def.type]];
  });
}

/** What a repository may set. A setting that is added later is the user's alone until it is listed here. */
export const REPOSITORY_SETTINGS: ReadonlySet<string> = new Set([
  "$schema",
  "maxBytes",
  "omit",
  "redact.patterns",
  "redact.personal",
  "tests.commands",
  "tests.required",
  "changes.exclude",
  "publish.mode",
  "publish.remotes",
  "publish.recipients",
]);
