import { mkdirSync, readdirSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Agent } from "../../agents/agent.ts";
import { removeFile } from "../../base/files.ts";
import { isWithin } from "../../base/paths.ts";
import { ownPath } from "../../git/own-files.ts";
import type { Project } from "../../project/project.ts";
import { lendBrief } from "../../workspace/lent-briefs.ts";

export interface BriefFile {
  path: string;
  /** It lies in a folder that is not ours, so it should not outlast the session. */
  isLent: boolean;
  remove(): void;
}

const KEPT_BRIEFS = 10;

/** Saves the brief where the agent reads it with no question and no added permission, and where git does not look. */
export async function saveBrief(project: Project, reads: Agent["briefFolder"], brief: string): Promise<BriefFile> {
  const { repository, context } = project;
  const text = `${brief}\n`;
  const lend = (folder: string): BriefFile => ({ ...lendBrief(repository, folder, text), isLent: true });
  try {
    if (typeof reads === "function") return lend(await reads(context));
    const isInReach = repository && (reads === "any" || isWithin(realpathSync(context.cwd), repository.commonDir));
    if (!isInReach) return lend(reads === "any" ? tmpdir() : context.cwd);
    const path = join(tidied(ownPath(repository, "briefs")), `brief-${context.now().getTime()}-${process.pid}.md`);
    writeFileSync(path, text, { mode: 0o600 });
    return { path, isLent: false, remove: () => removeFile(path) };
  } catch {
    // A sandbox can make any of these read-only. The agent may then have to ask.
    return lend(tmpdir());
  }
}

function tidied(folder: string): string {
  mkdirSync(folder, { recursive: true });
  for (const name of readdirSync(folder).sort().slice(0, -KEPT_BRIEFS)) removeFile(join(folder, name));
  return folder;
}
