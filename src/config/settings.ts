import { BUNDLE_BYTES } from "../base/limits.ts";
import { normalizePath } from "../base/paths.ts";
import type { Section } from "../core/bundle/sections.ts";
import type { Config } from "./schema.ts";

/** The repository's and the user's settings as one, with every default filled in. */
export interface Settings {
  maxBytes: number;
  omit: Section[];
  /** `patterns` are regular expressions whose matches are masked; `allow` lists values that are no secrets. */
  redact: { patterns: string[]; allow: string[]; personal: boolean };
  /** `commands` are further commands that count as tests; `required` must have passed for `pr --require-current`. */
  tests: { commands: string[]; required: string[] };
  /** Git glob patterns: files that never travel, and files that travel although they seem to hold a secret. */
  changes: { exclude: string[]; include: string[] };
  /** Each file that limits what may leave. `omit`, `redact` and `changes` are the sum of these, and all must allow a push. */
  policies: Policy[];
  /** Absolute folders whose sessions may be read besides this repository's. */
  allowedRoots: string[];
  remote: string | null;
  /** The store's ref on the remote. */
  ref: string;
  publishOnPush: boolean;
  sign: boolean;
  /** By name, the program and arguments for `resume --in`. */
  launch: ReadonlyMap<string, string[]>;
  /** The kind of forge behind a host that its name does not give away, and where its API is. */
  forge: { kind: "github" | "gitlab" | "gitea"; url: string | null } | null;
}

/** What one file says about what may leave a clone. */
export interface Policy {
  /** As messages name it. */
  file: string;
  config: Pick<Config, "omit" | "redact" | "changes" | "publish">;
}

/** Stands for the prompt in a command of `launch`. */
export const PROMPT = "{prompt}";

export const DEFAULT_SETTINGS: Settings = {
  maxBytes: BUNDLE_BYTES.default,
  omit: [],
  redact: { patterns: [], allow: [], personal: false },
  tests: { commands: [], required: [] },
  changes: { exclude: [], include: [] },
  policies: [],
  allowedRoots: [],
  remote: null,
  ref: "refs/handoff/store",
  publishOnPush: false,
  sign: false,
  launch: new Map(),
  forge: null,
};

interface Sources {
  repository: Config;
  /** The user's config.yaml. */
  user: Config;
  /** `handoff.*` in git's config, which wins over the user's file. */
  git: Config;
  /** The same three, file by file: no file can lift what another has set. */
  policies: Policy[];
}

/** Lists add up. The repository reaches only the settings that tighten. */
export function mergeSettings({ repository, user, git, policies }: Sources, home: string): Settings {
  const own = { ...user, ...git };
  const mine = <Item>(pick: (config: Config) => Item[] | undefined) => union([user, git].map(pick));
  const all = <Item>(pick: (config: Config) => Item[] | undefined) => union([repository, user, git].map(pick));
  const kind = own.forge?.kind;
  return policies.reduce(withPolicy, {
    ...DEFAULT_SETTINGS,
    maxBytes: Math.min(own.maxBytes ?? DEFAULT_SETTINGS.maxBytes, repository.maxBytes ?? Number.POSITIVE_INFINITY),
    redact: { ...DEFAULT_SETTINGS.redact, allow: mine((config) => config.redact?.allow) },
    tests: { commands: all((config) => config.tests?.commands), required: all((config) => config.tests?.required) },
    changes: { ...DEFAULT_SETTINGS.changes, include: mine((config) => config.changes?.include) },
    allowedRoots: mine((config) => config.allowedRoots).map((path) => normalizePath(path.replace(/^~/, () => home))),
    remote: own.remote ?? DEFAULT_SETTINGS.remote,
    ref: own.ref ?? DEFAULT_SETTINGS.ref,
    publishOnPush: own.publishOnPush ?? DEFAULT_SETTINGS.publishOnPush,
    sign: own.sign ?? DEFAULT_SETTINGS.sign,
    launch: new Map(Object.entries({ ...user.launch, ...git.launch })),
    forge: kind ? { kind: kind === "forgejo" ? "gitea" : kind, url: own.forge?.url ?? null } : null,
  });
}

/** The settings, as strict as they were and as `policy` asks. */
export function withPolicy(settings: Settings, policy: Policy): Settings {
  const { omit, redact, changes, publish } = policy.config;
  if (!(omit || redact?.patterns || redact?.personal || changes?.exclude || publish)) return settings;
  return {
    ...settings,
    omit: union([settings.omit, omit]),
    redact: {
      ...settings.redact,
      patterns: withComposed(union([settings.redact.patterns, redact?.patterns])),
      personal: settings.redact.personal || (redact?.personal ?? false),
    },
    changes: { ...settings.changes, exclude: withComposed(union([settings.changes.exclude, changes?.exclude])) },
    policies: [...settings.policies, policy],
  };
}

/** A name that was copied on macOS may spell é as two characters, and would hide nothing that was typed. */
function withComposed(patterns: string[]): string[] {
  return union([patterns, patterns.map((pattern) => pattern.normalize("NFC"))]);
}

function union<Item>(lists: (Item[] | undefined)[]): Item[] {
  return [...new Set(lists.flatMap((list) => list ?? []))];
}
