import { asString, parseJson } from "../base/json.ts";
import type { Repository } from "./repository.ts";
import { askGit, gitFailure, gitText, OFFLINE, tryGit } from "./run.ts";

/** From 1, with both ends. */
export interface Lines {
  start: number;
  end: number;
}

export interface BlamedLines extends Lines {
  /** Null if they are not committed. */
  commit: string | null;
  /** The file's name in that commit, then its name before if the commit renamed it. */
  names: [string, ...string[]];
}

export interface LoggedCommit {
  id: string;
  tree: string;
  parent: string | null;
  author: string;
  subject: string;
  /** Both in milliseconds. */
  authoredAt: number;
  committedAt: number;
}

const NOT_IN_HEAD = /no such path .* in HEAD|no such ref: HEAD/s;

/** Where these lines of a file in the worktree come from, in their order. */
export async function blame(repository: Repository, path: string, lines: Lines): Promise<BlamedLines[]> {
  const flags = ["--incremental", "--no-textconv", `-L${lines.start},${lines.end}`];
  const args = ["-c", "core.quotePath=false", "blame", ...flags, "--", path];
  const result = await tryGit(repository, args);
  if (result.status !== 0) {
    if (NOT_IN_HEAD.test(result.stderr)) return [{ ...lines, commit: null, names: [path] }];
    throw gitFailure(args, result);
  }
  const entries = result.stdout
    .toString()
    .matchAll(/^([0-9a-f]{40,64}) \d+ (\d+) (\d+)\n(?:[^\n]*\n)*?(?:previous \w+ ([^\n]*)\n)?filename ([^\n]*)\n/gm);
  return Array.from(entries, ([, id = "", first, count, before, name = ""]): BlamedLines => {
    const start = Number(first);
    return {
      start,
      end: start + Number(count) - 1,
      commit: /^0+$/.test(id) ? null : id,
      names: before && before !== name ? [unquoted(name), unquoted(before)] : [unquoted(name)],
    };
  }).sort((a, b) => a.start - b.start);
}

/** Blame has no `-z`. It quotes tabs, newlines, quotes and backslashes just as JSON does. */
function unquoted(name: string): string {
  return name.startsWith('"') ? (asString(parseJson(name)) ?? name) : name;
}

export function readCommits(repository: Repository, ids: readonly string[]): Promise<LoggedCommit[]> {
  return ids.length > 0 ? log(repository, ["--no-walk", "--stdin"], `${ids.join("\n")}\n`) : Promise.resolve([]);
}

export function messageOf(repository: Repository, commit: string): Promise<string> {
  const format = ["--no-commit-header", "--encoding=UTF-8", "--format=%B"];
  return gitText(repository, ["rev-list", ...format, "--no-walk", commit, "--"], { env: OFFLINE });
}

/** Each list is newest first. */
export interface FileHistory {
  onHead: readonly LoggedCommit[];
  onOtherBranches: readonly LoggedCommit[];
}

/** The commits since a time in milliseconds that changed a file under any of its names. */
export async function historyOfFile(
  repository: Repository,
  names: readonly string[],
  since: number,
): Promise<FileHistory> {
  const flags = [
    "--topo-order",
    "--no-merges",
    `--max-age=${Math.max(0, Math.floor(since / 1000))}`,
    "--ignore-missing",
  ];
  const [onHead, onOtherBranches] = await Promise.all([
    log(repository, [...flags, "HEAD", "--", ...names]),
    log(repository, [...flags, "--branches", "^HEAD", "--", ...names]),
  ]);
  return { onHead, onOtherBranches };
}

async function log(repository: Repository, args: readonly string[], input = ""): Promise<LoggedCommit[]> {
  const format = ["--no-commit-header", "--encoding=UTF-8", "--format=%H%x00%T%x00%P%x00%at%x00%ct%x00%an%x00%s"];
  const env = { ...OFFLINE, GIT_LITERAL_PATHSPECS: "1" };
  const text = await gitText(repository, ["rev-list", ...format, ...args], { env, input });
  return (text ? text.split("\n") : []).map((line) => {
    const [id = "", tree = "", parents = "", authored, committed, author = "", subject = ""] = line.split("\0");
    const times = { authoredAt: Number(authored) * 1000, committedAt: Number(committed) * 1000 };
    return { id, tree, parent: parents.split(" ")[0] || null, author, subject, ...times };
  });
}

export async function isShallow(repository: Repository): Promise<boolean> {
  return (await askGit(repository, ["rev-parse", "--is-shallow-repository"])) === "true";
}

/** The id that a file of the worktree would have if it were added now. */
export function blobOfFile(repository: Repository, path: string): Promise<string | null> {
  return askGit(repository, ["hash-object", "--", path]);
}

/** The lines with a letter or digit that were added to a file or removed, each after its sign. None if a commit is gone. */
export async function changedLines(
  repository: Repository,
  from: string,
  to: string,
  names: readonly string[],
): Promise<Set<string>> {
  const flags = ["-p", "-U0", "-M", "--no-ext-diff", "--no-textconv"];
  const signs = ["--output-indicator-new=>", "--output-indicator-old=<"];
  const env = { ...OFFLINE, GIT_LITERAL_PATHSPECS: "1" };
  const args = ["diff-tree", ...flags, ...signs, "--end-of-options", from, to, "--", ...names];
  const diff = (await askGit(repository, args, { env })) ?? "";
  const lines = diff.split("\n").filter((line) => /^[<>].*[\p{L}\p{N}]/u.test(line));
  return new Set(lines.map((line) => line.trimEnd()));
}
