import type { Context } from "../base/context.ts";
import { spawnProgram } from "../base/programs.ts";
import { pagerCommand } from "../git/config.ts";

const NOT_FOUND = 127;

/** Shows text in the user's pager. False if there is none, or it could not be started. */
export async function showInPager(context: Context, text: string): Promise<boolean> {
  const pager = await pagerCommand(context);
  if (!pager) return false;
  // As git does: quit if it fits on one screen, pass colour through, and leave the text there.
  const env = { LESS: "FRX", LV: "-c", ...context.env };
  const child = spawnProgram("sh", ["-c", pager], { env, stdio: ["pipe", "inherit", "inherit"] });
  // Ctrl-C is the pager's, and a reader may quit before the end.
  const ignore = (): void => {};
  process.on("SIGINT", ignore);
  child.stdin.on("error", ignore).end(`${text}\n`);
  const shown = await new Promise<boolean>((resolve) =>
    child.on("error", () => resolve(false)).on("close", (status) => resolve(status !== NOT_FOUND)),
  );
  process.off("SIGINT", ignore);
  return shown;
}
