import { realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { HandoffError } from "../../base/errors.ts";
import { unlessGone } from "../../base/files.ts";
import { isWithin, relativeTo } from "../../base/paths.ts";
import type { Settings } from "../../config/settings.ts";
import { readRemotes } from "../../git/remotes.ts";
import type { Repository } from "../../git/repository.ts";
import { askGit } from "../../git/run.ts";
import type { Project } from "../../project/project.ts";
import { destinationOf, requireAllowed } from "../sync/gate/destination.ts";
import { signOfEncryption } from "../sync/gate/encryption.ts";

/** A file that git would commit leaves with the branch, in plain text and past the publish gate. */
export async function committableNotices({ repository, settings }: Project, output: string): Promise<string[]> {
  if (!repository?.root) return [];
  const path = join(unlessGone(() => realpathSync.native(dirname(output))) ?? dirname(output), basename(output));
  const name = relativeTo(repository.root, path);
  if (!name || isWithin(repository.commonDir, path)) return [];
  const cause = await restrictionOf(repository, settings);
  if (!cause || (await askGit({ ...repository, cwd: repository.root }, ["check-ignore", "--", `./${name}`]))) return [];
  return [`Do not commit ${name}: it is plain text, and ${cause}. Move it out of the worktree.`];
}

/** What keeps a handoff from going to every remote of this clone in plain text; null if nothing does. */
async function restrictionOf(repository: Repository, settings: Settings): Promise<string | null> {
  for (const { file, config } of settings.policies) {
    const { mode = "open" } = config.publish ?? {};
    if (mode !== "open") return `publish.mode is ${mode} in ${file}`;
  }
  const encrypted: string[] = [];
  for (const remote of (await readRemotes(repository)).all) {
    const destination = await destinationOf(repository, remote);
    if (destination.wasEncrypted) encrypted.push(`you publish encrypted to ${remote.name}`);
    try {
      await requireAllowed(settings.policies, destination);
    } catch (error) {
      if (!(error instanceof HandoffError)) throw error;
      return `publish.remotes does not allow ${remote.name}`;
    }
  }
  return signOfEncryption(settings, encrypted);
}
