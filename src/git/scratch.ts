import fs from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import type { Environment } from "../base/context.ts";
import { HandoffError, reasonOf, systemCodeOf } from "../base/errors.ts";
import { removeTree } from "../base/files.ts";
import { noHooksConfig, withConfig } from "./config.ts";
import type { Repository } from "./repository.ts";

/** The repository with a private index and object folder: git reads all that the user has, and writes only there. */
export interface Scratch extends Repository {
  readonly folder: string;
}

/** Lends out a scratch area whose index starts as a copy of the user's. */
export async function withScratch<Result>(
  repository: Repository,
  use: (scratch: Scratch) => Promise<Result>,
): Promise<Result> {
  const parent = resolve(repository.env.TMPDIR || tmpdir());
  const folder = preparing(parent, () => fs.mkdtempSync(join(parent, "git-handoff-")));
  try {
    preparing(parent, () => {
      // The temporary folder may lie inside the worktree.
      fs.writeFileSync(join(folder, ".gitignore"), "*\n");
      fs.mkdirSync(join(folder, "objects"));
      copyIndex(join(repository.gitDir, "index"), join(folder, "index"));
    });
    return await use({ ...repository, folder, env: await scratchEnvironment(repository, folder) });
  } finally {
    removeTree(folder);
  }
}

/** The same objects with a further index, which starts empty. */
export function withEmptyIndex(scratch: Scratch): Scratch {
  const index = join(fs.mkdtempSync(join(scratch.folder, "index-")), "index");
  return { ...scratch, env: { ...scratch.env, GIT_INDEX_FILE: index } };
}

async function scratchEnvironment(repository: Repository, folder: string): Promise<Environment> {
  const { env, commonDir } = repository;
  // Quoted, because the path may hold the list's separator.
  const objects = JSON.stringify(env.GIT_OBJECT_DIRECTORY ?? join(commonDir, "objects"));
  const location = {
    GIT_INDEX_FILE: join(folder, "index"),
    GIT_OBJECT_DIRECTORY: join(folder, "objects"),
    GIT_ALTERNATE_OBJECT_DIRECTORIES: [objects, env.GIT_ALTERNATE_OBJECT_DIRECTORIES].filter(Boolean).join(delimiter),
  };
  return withConfig(
    { ...env, ...location },
    {
      // A split index and LFS would write into .git, and writing any index runs a hook.
      "core.splitIndex": "false",
      "lfs.storage": join(folder, "lfs"),
      ...(await noHooksConfig(repository)),
      "core.safecrlf": "false",
      "index.sparse": "false",
      "index.skipHash": "true",
    },
  );
}

function copyIndex(from: string, to: string): void {
  try {
    // git rereads files that are no older than the index. A younger copy would hide an edit made in the same instant.
    const seconds = Math.floor(fs.statSync(from).mtimeMs) / 1000;
    fs.copyFileSync(from, to);
    fs.utimesSync(to, seconds, seconds);
  } catch (error) {
    if (systemCodeOf(error) !== "ENOENT") throw error;
  }
}

function preparing<Result>(parent: string, step: () => Result): Result {
  try {
    return step();
  } catch (cause) {
    const reason = reasonOf(cause);
    throw new HandoffError("write-failed", `Cannot make a temporary index in ${parent} (${reason}).`, {
      hint: "Set TMPDIR to a folder that you can write to and that has free space.",
      cause,
    });
  }
}
