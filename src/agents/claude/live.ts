import { join } from "node:path";
import type { Context } from "../../base/context.ts";
import { asInteger, asString, type JsonObject } from "../../base/json.ts";
import { isProcessAlive, isWriterAlive, processStartTicks } from "../../base/processes.ts";
import type { Session } from "../agent.ts";
import { tailRecords } from "../kit/json-lines.ts";
import { createScanner } from "../kit/scan.ts";
import { readSideJson, withStoreFile } from "../kit/store-files.ts";
import { configFolder } from "./folders.ts";

/** The `.key` files in the same folder are secrets, and are never opened. */
const PROCESS_FILE = /^\d+\.json$/;

export async function liveEvidence(context: Context, session: Session): Promise<string | undefined> {
  const folder = join(configFolder(context), "sessions");
  for (const { path } of createScanner().entries(folder, folder, (name) => PROCESS_FILE.test(name))) {
    const owner = readSideJson(folder, path);
    if (owner.sessionId !== session.id || !(await isStillRunning(context, owner, path))) continue;
    if (isSetToContinue(session.path)) return `process ${owner.pid} is set to continue when its usage limit resets`;
    return `process ${owner.pid} ${owner.status === "busy" ? "is working on it" : "has it open"}`;
  }
  return undefined;
}

/** A kill leaves the file behind, and the id may since have gone to another process. Linux can tell exactly. */
async function isStillRunning(context: Context, { pid, procStart }: JsonObject, file: string): Promise<boolean> {
  if (!isProcessAlive(pid)) return false;
  const recorded = asString(procStart) ?? asInteger(procStart)?.toString();
  const started = context.platform === "linux" ? processStartTicks(pid) : undefined;
  return started && recorded ? recorded === started : isWriterAlive(context, pid, file);
}

function isSetToContinue(transcript: string): boolean {
  return withStoreFile(transcript, (file, size) => {
    for (const { type, subtype, content } of tailRecords(file, size)) {
      const notice = subtype === "informational" ? (asString(content) ?? "") : "";
      if (notice.includes("set to continue automatically")) return true;
      if (type === "assistant" || notice.startsWith("Automatic continue cancelled")) break;
    }
    return false;
  });
}
