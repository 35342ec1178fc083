import type { Context } from "../../core/context.ts";
import { HandoffError } from "../../core/errors.ts";
import { isWithin } from "../../core/paths.ts";
import type { Session } from "../provider.ts";

/** For a database that the user named: it holds every project's sessions, and only one project's may be meant. */
export function chooseSession(context: Context, path: string, sessions: readonly Session[]): Session {
  const newestFirst = sessions.toSorted((a, b) => b.updatedAt.localeCompare(a.updatedAt));
  const [newest] = newestFirst;
  if (!newest) {
    throw new HandoffError("no-session", `${path} holds no session.`, {
      hint: "A copy of a database also needs the `-wal` file beside it, which holds the newest rows.",
    });
  }
  const here = newestFirst.find(({ cwd }) => cwd !== null && isWithin(context.cwd, cwd));
  if (here) return here;
  if (sessions.every(({ cwd }) => cwd === newest.cwd)) return newest;
  throw new HandoffError("ambiguous", `${path} holds sessions of several directories, and none of this one.`, {
    hint: "Run the command in the directory that the session worked in.",
  });
}
