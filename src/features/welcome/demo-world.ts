import { mkdirSync, mkdtempSync, readFileSync, realpathSync, utimesSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Context } from "../../base/context.ts";
import { type GitContext, git, gitText } from "../../git/run.ts";

/** Two machines and their remote, in a temporary folder. */
interface DemoWorld {
  /** Where Codex has just hit its limit, with its work uncommitted. */
  sender: GitContext;
  /** Makes a plain clone, under a home that has never seen an agent. */
  cloneReceiver(): Promise<GitContext>;
  remove(): Promise<void>;
}

const RECORDED = { project: "/tmp/demo/shop", home: "/tmp/demo/home", id: "01a2ac81-dbe5-72a3-a2d4-bf1f1306869e" };
const HOUR_MS = 60 * 60_000;
const SYSTEM_VARIABLES = /^(?:PATH|PATHEXT|SYSTEMROOT|COMSPEC|TMPDIR|TEMP|TMP|GIT_EXEC_PATH|TERM|NO_COLOR)$/i;

/** `assets` is the folder with the recorded session and its project. Nothing of the user's own is read or changed. */
export async function setUpDemo(context: Context, assets: string): Promise<DemoWorld> {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "git-handoff-demo-")));
  const remove = (): Promise<void> => rm(root, { recursive: true, force: true, maxRetries: 3 });
  const remote = join(root, "shop.git");
  const system = Object.fromEntries(Object.entries(context.env).filter(([name]) => SYSTEM_VARIABLES.test(name)));
  const clone = async (machine: string): Promise<GitContext> => {
    const home = join(root, machine);
    mkdirSync(home);
    writeFileSync(join(home, ".gitconfig"), "[user]\n\tname = Dev\n\temail = dev@example.com\n");
    const env = { ...system, HOME: home, USERPROFILE: home, GIT_CONFIG_NOSYSTEM: "1" };
    await git({ cwd: home, env }, ["clone", "--quiet", remote, "shop"]);
    return { cwd: join(home, "shop"), env };
  };

  try {
    const bare = { cwd: root, env: { ...system, HOME: root, GIT_CONFIG_NOSYSTEM: "1" } };
    await git(bare, ["clone", "--quiet", "--bare", "--branch", "main", join(assets, "shop.bundle"), remote]);
    const sender = await clone("a");
    await git(sender, ["switch", "--quiet", "--create", "discounts"]);
    await git(sender, ["apply", join(assets, "work.patch")]);
    await backdateWork(sender, context.now());
    plantSession(
      readFileSync(join(assets, "session.jsonl"), "utf8"),
      { home: join(root, "a"), project: sender.cwd },
      context.now(),
    );
    return { sender, cloneReceiver: () => clone("b"), remove };
  } catch (error) {
    await remove();
    throw error;
  }
}

/** The session wrote these files. With the time of the patch, they would look edited by someone after it. */
async function backdateWork(clone: GitContext, now: Date): Promise<void> {
  const time = new Date(now.getTime() - HOUR_MS);
  const paths = await gitText(clone, ["ls-files", "-z", "--modified", "--others"]);
  for (const path of paths.split("\0").filter(Boolean)) utimesSync(join(clone.cwd, path), time, time);
}

/** Moves the recording to this folder, and to a minute ago. */
function plantSession(recording: string, { home, project }: { home: string; project: string }, now: Date): void {
  const times = /\d{4}-\d\d-\d\dT[\d:.]+Z/g;
  const shift = now.getTime() - 60_000 - Date.parse(recording.match(times)?.at(-1) ?? "");
  const session = recording
    .replaceAll(RECORDED.project, project.replaceAll("\\", "/"))
    .replaceAll(RECORDED.home, home.replaceAll("\\", "/"))
    .replaceAll('"branch":"main"', '"branch":"discounts"')
    .replace(times, (time) => new Date(Date.parse(time) + shift).toISOString())
    .replace(/(?<=_at_ms":)\d+/g, (time) => String(Number(time) + shift))
    .replace(/(?<=_at":)\d+/g, (time) => String(Number(time) + Math.round(shift / 1000)));
  const [day = "", clock = ""] = now.toISOString().split(/[T.]/);
  const folder = join(home, ".codex", "sessions", ...day.split("-"));
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, `rollout-${day}T${clock.replaceAll(":", "-")}-${RECORDED.id}.jsonl`), session);
}
