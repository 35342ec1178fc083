import { HandoffError } from "../../base/errors.ts";
import { type Project, requireRepository } from "../../project/project.ts";
import { findTips } from "../../store/newest.ts";
import { requireFetched, withNotFetched } from "../../store/partial/not-fetched.ts";
import { openStore } from "../../store/store.ts";
import { storeClosing } from "../export/closing.ts";
import { type ChooseOptions, chooseHandoff } from "../find/find.ts";

export interface Closed {
  /** `unchanged`: the task was done already. */
  outcome: "closed" | "unchanged";
  /** The handoff that marks the task as done. */
  id: string;
  task: string;
  branch: string | null;
  title: string;
  notices: string[];
}

/** Marks the task of a handoff as done. It reads no session, and does not look at the working tree. */
export async function closeTask(project: Project, options: ChooseOptions = {}): Promise<Closed> {
  const repository = requireRepository(project);
  // What was added to the task elsewhere would leave it open.
  const chosen = await chooseHandoff(project, { ...options, fetch: options.fetch === false ? false : "always" });
  const store = chosen.store ?? (await openStore(repository, project.settings, { mayFetch: options.fetch !== false }));
  const [tip] = await findTips(store, chosen.handoff.bundle.task.id);
  if (!tip) {
    requireFetched(store);
    throw new HandoffError("no-handoff", `The task of ${options.selector} has no handoff in this repository.`, {
      hint: "A file is never changed. `git handoff list` shows the tasks that can be closed.",
    });
  }
  const isDone = tip.state === "done";
  const { id, task, branch, title } = isDone ? tip : await storeClosing(project, store, tip, "close");
  return {
    outcome: isDone ? "unchanged" : "closed",
    id,
    task,
    branch,
    title,
    notices: withNotFetched(chosen.notices, store),
  };
}
