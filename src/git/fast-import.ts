import { promises as fs } from "node:fs";
import { join } from "node:path";
import type { Repository } from "./repository.ts";
import { gitFailure, tryGit, writeFailure } from "./run.ts";

/** A file with its content, or with the id of a blob that the repository has. */
export type NewFile = { path: string; content: string | Buffer } | { path: string; blob: string };

interface NewCommit {
  /** The tree to start from, where it is not the parent's. */
  tree?: string | undefined;
  subject: string;
  files: readonly NewFile[];
  removed?: readonly string[];
}

/** Commits, each on top of the one before. */
export interface NewHistory {
  parent: string | null;
  commits: readonly NewCommit[];
}

// Without `core.fsync`, git flushes no loose object, and a power cut could leave a ref to nothing.
const ARGS = ["-c", "core.fsync=committed", "-c", "core.fsyncMethod=batch", "fast-import", "--quiet", "--done"];
/** It is reset before the stream ends, so it never reaches the disk. */
const SCRATCH_REF = "refs/handoff/scratch";

/**
 * Writes the histories and gives the last commit of each, or "" for one without commits. It moves no ref, needs no
 * identity, signs nothing and runs no hook.
 */
export async function writeCommits<const Histories extends readonly NewHistory[]>(
  repository: Repository,
  histories: Histories,
): Promise<{ [Index in keyof Histories]: string }> {
  const parts = [...histories.flatMap(historyCommands), "done\n"];
  const input = Buffer.concat(parts.map((part) => (typeof part === "string" ? Buffer.from(part) : part)));
  const result = await tryGit(repository, ARGS, { input });
  if (result.status === 0) {
    const ids = result.stdout.toString().split("\n");
    return histories.map(({ commits }) => (commits.length > 0 ? ids.shift() : "")) as {
      [Index in keyof Histories]: string;
    };
  }
  // Each failure would leave a crash report in the git folder.
  const report = /fast_import_crash_\d+$/m.exec(result.stderr)?.[0];
  if (report) await fs.rm(join(repository.gitDir, report), { force: true }).catch(() => {});
  throw writeFailure(repository, result.stderr) ?? gitFailure(ARGS, result);
}

function historyCommands({ parent, commits }: NewHistory): (string | Buffer)[] {
  if (commits.length === 0) return [];
  return [
    parent ? `reset ${SCRATCH_REF}\nfrom ${parent}\n\n` : "",
    ...commits.flatMap(commitCommands),
    `get-mark :1\nreset ${SCRATCH_REF}\n\n`,
  ];
}

function commitCommands({ tree, subject, files, removed = [] }: NewCommit): (string | Buffer)[] {
  const seconds = Math.floor(Date.now() / 1000);
  return [
    `commit ${SCRATCH_REF}\nmark :1\ncommitter git handoff <git-handoff@localhost> ${seconds} +0000\n`,
    ...data(`${subject}\n`),
    tree ? `M 040000 ${tree} ""\n` : "",
    ...removed.map((path) => `D ${quoted(path)}\n`),
    ...files.flatMap((file) =>
      "blob" in file
        ? [`M 100644 ${file.blob} ${quoted(file.path)}\n`]
        : [`M 100644 inline ${quoted(file.path)}\n`, ...data(file.content)],
    ),
    "\n",
  ];
}

function data(content: string | Buffer): (string | Buffer)[] {
  return [`data ${Buffer.byteLength(content)}\n`, content, "\n"];
}

function quoted(path: string): string {
  return `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
}
