import { readFileSync, statSync } from "node:fs";
import { uptime } from "node:os";
import type { Context } from "./context.ts";
import { systemCodeOf } from "./errors.ts";

/** Positions in `/proc/<pid>/stat`, counted from the field after the program's name. */
const STATE = 0;
const START_TICKS = 19;

/** True if a process has this id now, whoever owns it. One that has exited and awaits its parent does not count. */
export function isProcessAlive(pid: unknown): pid is number {
  // Zero and negative ids name process groups.
  if (typeof pid !== "number" || !Number.isSafeInteger(pid) || pid <= 0) return false;
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (systemCodeOf(error) !== "EPERM") return false;
  }
  return statusFields(pid)?.[STATE] !== "Z";
}

/** When a process started, in clock ticks since boot: this tells it from a later one with its id. Linux only. */
export function processStartTicks(pid: number): string | undefined {
  return statusFields(pid)?.[START_TICKS];
}

function statusFields(pid: number): string[] | undefined {
  try {
    const status = readFileSync(`/proc/${pid}/stat`, "utf8");
    return status.slice(status.lastIndexOf(")") + 2).split(" ");
  } catch {
    return undefined;
  }
}

const TICKS_PER_SECOND = 100;
/** Allows for a clock that was set, and for the rounding of an age. */
const CLOCK_SLACK_SECONDS = 60;
const ASKING_MS = 5000;

/**
 * Whether the process that wrote its id into `file` still runs. A kill leaves such a file behind, and a process that
 * is younger than the file has only been given the same id.
 */
export async function isWriterAlive(context: Context, pid: unknown, file: string): Promise<boolean> {
  if (!isProcessAlive(pid)) return false;
  const writtenAt = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const fileAge = (context.now().getTime() - writtenAt) / 1000;
  // Where the system does not tell, a process is at least no older than the last boot.
  return fileAge <= ((await ageInSeconds(context, pid)) ?? uptime()) + CLOCK_SLACK_SECONDS;
}

async function ageInSeconds({ platform, env }: Context, pid: number): Promise<number | undefined> {
  if (platform === "linux") return uptime() - Number(processStartTicks(pid) ?? 0) / TICKS_PER_SECOND;
  const { askProgram } = await import("./programs.ts");
  const options = { env, timeout: ASKING_MS };
  if (platform === "win32") {
    // Get-Process would not tell the start of a service or of another user's process.
    const started = `(Get-CimInstance Win32_Process -Filter 'ProcessId=${pid}').CreationDate.ToUniversalTime()`;
    const script = `[int]([datetime]::UtcNow - ${started}).TotalSeconds`;
    const { stdout } = await askProgram("powershell.exe", ["-NoProfile", "-Command", script], options);
    return secondsIn(stdout);
  }
  return secondsIn((await askProgram("ps", ["-o", "etime=", "-p", String(pid)], options)).stdout);
}

/** Reads `[[[DAYS-]HOURS:]MINUTES:]SECONDS`. */
function secondsIn(text: string): number | undefined {
  if (!/^\d+(?:[-:]\d+){0,3}$/.test(text.trim())) return undefined;
  const [seconds = 0, minutes = 0, hours = 0, days = 0] = text.split(/[-:]/).map(Number).reverse();
  return ((days * 24 + hours) * 60 + minutes) * 60 + seconds;
}
