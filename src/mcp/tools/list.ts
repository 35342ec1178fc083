import * as z from "zod";
import { listHandoffs } from "../../features/find/list.ts";
import { TASK_STATES } from "../../features/find/task-state.ts";
import { listSessions } from "../../features/sessions/sessions.ts";
import { AgentName, defineTool, Limit, Name, READS, Signature } from "../tool.ts";

export const listHandoffsTool = defineTool({
  name: "list_handoffs",
  title: "List handoffs",
  description:
    "Lists the newest handoff of each task, on any branch, newest first. With conditions, each task's newest handoff that meets them all.",
  annotations: READS,
  input: {
    all: z.boolean().optional().describe("List each task's earlier handoffs too"),
    branch: Name.optional().describe("Only handoffs made on this branch"),
    task: Name.optional().describe("Every handoff of the task with this id"),
    grep: Name.optional().describe("Only handoffs that hold this text, in any letter case"),
    state: z.enum(TASK_STATES).optional().describe("Only tasks in this state"),
    since: Name.optional().describe("Only handoffs no older than this, such as 12h or 7d"),
    limit: Limit,
  },
  output: {
    handoffs: z.array(
      z.object({
        id: z.string(),
        task: z.string(),
        state: z.string().describe("open, done or merged"),
        created_at: z.string(),
        branch: z.string().nullable(),
        head: z.string().nullable(),
        provider: z.string().nullable(),
        title: z.string(),
        published: z.boolean(),
        merged_in: z.string().nullable().describe("The commit that brought the task's work into the default branch"),
        past: z.literal(true).optional().describe("Set for a past session that was only kept: no work is left in it"),
        signature: Signature.optional(),
      }),
    ),
  },
  async run(project, input, served) {
    const list = await listHandoffs(project, { ...input, fetch: served.fetch });
    return { ...list, notices: [...list.notices, ...(await served.fetchNotices(project))] };
  },
});

export const listSessionsTool = defineTool({
  name: "list_sessions",
  title: "List agent sessions",
  description:
    "Lists the coding agents' sessions that ran in this repository on this machine, newest first. Pass a session_id to export_handoff to read one or to hand it off.",
  annotations: READS,
  input: { provider: AgentName, limit: Limit },
  output: {
    sessions: z.array(
      z.object({
        provider: z.string(),
        session_id: z.string(),
        cwd: z.string().nullable(),
        title: z.string().nullable(),
        updated_at: z.string(),
        resume_command: z.string().nullable().describe("What a person runs to reopen it in its own agent"),
        state: z.string().describe("running, finished, limit, stopped or unknown"),
        resets_at: z.string().nullable().describe("When the limit resets"),
      }),
    ),
    overlaps: z
      .array(
        z.object({
          sessions: z.array(z.object({ provider: z.string(), session_id: z.string() })),
          paths: z.array(z.string()),
        }),
      )
      .describe("Files that two live sessions have both changed"),
    problems: z
      .array(z.object({ provider: z.string(), path: z.string(), message: z.string() }))
      .describe("Agents' histories that could not be read"),
  },
  run: async (project, input) => ({ ...(await listSessions(project, input)), notices: [] }),
});
