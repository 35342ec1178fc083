import type { Bundle } from "../../core/bundle/schema.ts";
import type { HostStatements, Section } from "../../core/bundle/sections.ts";
import type { Project } from "../../project/project.ts";
import type { Store } from "../../store/store.ts";
import type { ReadableFolders } from "../sessions/readable-folders.ts";
import type { Stored, TaskChoice } from "./task.ts";
import type { RecentCommit } from "./worktree.ts";

export interface BuildOptions extends TaskChoice {
  maxBytes?: number | undefined;
  /** Left out, the task's earlier choice stands. */
  omit?: readonly Section[] | undefined;
  statements?: HostStatements | undefined;
  withChanges?: boolean | undefined;
  trigger?: Bundle["trigger"] | undefined;
  /** An agent asks for its own session, by a route that does not name the caller. */
  askedByAgent?: boolean | undefined;
}

/** What only a hook knows. */
export interface HookOptions {
  /** The commit to describe. It was made in this worktree, wherever the session worked last. */
  commit?: RecentCommit | undefined;
  /** The handoff whose carried work goes on, if that is not the parent. */
  carrier?: Stored | undefined;
}

export interface BuildContext {
  project: Project;
  folders: ReadableFolders;
  store: Store | null;
}
