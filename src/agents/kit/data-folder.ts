import { join, resolve } from "node:path";
import type { Context } from "../../base/context.ts";

/** An agent's XDG data folder, and the database that its user may have named. A bare name lies in that folder. */
export function dataFolderAndDatabase({ env, home }: Context, name: string, database: string | undefined): string[] {
  const folder = join(env.XDG_DATA_HOME || join(home, ".local", "share"), name);
  return database && database !== ":memory:" ? [folder, resolve(folder, database)] : [folder];
}
