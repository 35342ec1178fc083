import { posix } from "node:path";
import { HandoffError } from "../../../base/errors.ts";
import { timeAgo } from "../../../base/time.ts";
import type { Project } from "../../../project/project.ts";
import { unknownId } from "../../../store/find.ts";
import { skippedNotices } from "../../../store/snapshot.ts";
import { type HandoffList, type ListOptions, listIn } from "../list.ts";
import { type RemoteOptions, withRemoteStore } from "./open.ts";

/** A path starts at the root of that repository. */
export async function listRemoteHandoffs(project: Project, options: RemoteOptions & ListOptions): Promise<HandoffList> {
  const { all, branch, task, grep, state, limit } = options;
  if (options.range !== undefined) {
    throw new HandoffError("usage", "A range of commits takes a clone, and --from reads without one.", {
      hint: "Use --branch, or run the command in a clone without --from.",
    });
  }
  if (state === "merged") {
    throw new HandoffError("usage", "What was merged can be seen only in a clone, and --from reads without one.", {
      hint: "Run the command in a clone without --from.",
    });
  }
  const since = options.since === undefined ? undefined : timeAgo(options.since, project.context.now());
  const path = options.path === undefined ? undefined : posix.join(".", options.path).replace(/\/$/, "");
  return withRemoteStore(project, options, async (snapshot) => {
    const listing = await listIn(project, snapshot, { all, branch, task, grep, path, state, since, limit });
    if (!listing) throw unknownId(snapshot, task ?? "", "task");
    return { ...listing, notices: [...skippedNotices(snapshot), ...listing.notices] };
  });
}
