import { programName, skipOptions } from "./arguments.ts";

/** A program that runs the rest of its command line and passes the exit code on. */
interface Wrapper {
  /** The words that must follow its name, where it has other jobs too. */
  verbs?: string[];
  /** Its options that take a value. */
  valued?: RegExp;
  /** How many operands of its own come before the command. */
  operands?: number;
  /** The command runs in a container, among other files than ours. */
  contained?: boolean;
  /** The words after which the command starts, where its own options are too many to know. */
  separator?: RegExp;
}

export interface Unwrapped {
  /** The command that does the work. */
  argv: string[];
  assignments: string[];
  /** The service or image that it runs in. */
  container: string | null;
}

const MAX_LAYERS = 8;
const ASSIGNMENT = /^[A-Za-z_]\w*=/;
const NODE_OPTIONS = /^(?:-[pCFw]|--(?:package|filter|dir|cwd|prefix|workspace))$/;
const PYTHON_OPTIONS = /^(?:-[pnwC]|--(?:with[\w-]*|python|project|directory|package|extra|group|env-file|from|name))$/;
const CONTAINER: Wrapper = {
  verbs: ["run", "exec", "compose run", "compose exec"],
  valued: /^(?:-[efpuvw]|--(?:env|env-file|file|user|volume|workdir|name|network|platform|profile|mount|entrypoint))$/,
  operands: 1,
  contained: true,
};

const WRAPPERS = new Map<string, Wrapper>(
  Object.entries<Wrapper>({
    "time nohup exec command chronic unbuffer caffeinate setsid cross-env corepack stdbuf c8 nyc": {},
    "timeout gtimeout": { valued: /^(?:-[sk]|--signal|--kill-after)$/, operands: 1 },
    "env sudo doas nice ionice": { valued: /^(?:-[ugnc]|--unset|--user)$/ },
    "xvfb-run": { valued: /^(?:-[nsef]|--server-args|--server-num)$/ },
    "flock taskset": { operands: 1 },
    "dotenv env-cmd": { valued: /^-[ef]$/ },
    "npx bunx pnpx": { valued: NODE_OPTIONS },
    "npm pnpm yarn bun": { verbs: ["exec", "dlx", "x"], valued: NODE_OPTIONS },
    uvx: { valued: PYTHON_OPTIONS },
    "uv poetry pipenv pdm hatch rye pixi pipx conda mamba micromamba": { verbs: ["run"], valued: PYTHON_OPTIONS },
    "bundle rbenv pyenv asdf composer": { verbs: ["exec", "x"] },
    mise: { verbs: ["exec", "x"], separator: /^--$/ },
    "doppler op infisical dotenvx devbox": { verbs: ["run"], separator: /^--$/ },
    nix: { verbs: ["develop", "shell"], separator: /^(?:-c|--command)$/ },
    kubectl: { verbs: ["exec"], valued: /^(?:-[nc]|--(?:namespace|context|container))$/, operands: 1, contained: true },
    direnv: { verbs: ["exec"], operands: 1 },
    rustup: { verbs: ["run"], operands: 1 },
    git: { verbs: ["handoff run"] },
    "git-handoff": { verbs: ["run"] },
    "docker podman docker-compose podman-compose": CONTAINER,
  }).flatMap(([names, wrapper]) => names.split(" ").map((name) => [name, wrapper] as const)),
);

export function unwrap(words: readonly string[]): Unwrapped {
  const assignments: string[] = [];
  let container: string | null = null;
  let at = 0;
  for (let layer = 0; layer < MAX_LAYERS; layer++) {
    while (ASSIGNMENT.test(words[at] ?? "")) assignments.push(words[at++] ?? "");
    const wrapper = WRAPPERS.get(programName(words[at] ?? ""));
    const inner = wrapper && findInnerCommand(words, at, wrapper);
    if (inner === undefined || inner >= words.length) break;
    if (wrapper?.contained) container = words[inner - (words[inner - 1] === "--" ? 2 : 1)] ?? null;
    at = inner;
  }
  return { argv: words.slice(at), assignments, container };
}

function findInnerCommand(words: readonly string[], at: number, wrapper: Wrapper): number | undefined {
  const [name, next] = [words[at], words[at + 1] ?? ""];
  if ((name === "command" && /^-[vV]$/.test(next)) || next === "--help") return undefined;
  const start = skipOptions(words, at + 1, wrapper.valued);
  const afterVerb = wrapper.verbs
    ? wrapper.verbs.map((verb) => skipVerb(words, start, verb, wrapper.valued)).find((end) => end !== undefined)
    : start;
  if (afterVerb === undefined) return undefined;
  // `pdm run test` names a script of the project, not the shell's `test`.
  if (!wrapper.contained && words[start] === "run" && /^tests?(?:$|[-:])/.test(words[afterVerb] ?? ""))
    return undefined;
  const { separator: pattern } = wrapper;
  const separator = pattern ? words.findIndex((word, index) => index > at && pattern.test(word)) : -1;
  if (separator >= 0) return separator + 1;
  const inner = afterVerb + (wrapper.operands ?? 0);
  return words[inner] === "--" ? inner + 1 : inner;
}

function skipVerb(words: readonly string[], start: number, verb: string, valued?: RegExp): number | undefined {
  let at = start;
  for (const part of verb.split(" ")) {
    if (words[at] !== part) return undefined;
    at = skipOptions(words, at + 1, valued);
  }
  return at;
}
