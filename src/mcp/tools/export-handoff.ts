import * as z from "zod";
import { clipMiddle } from "../../base/clip.ts";
import { BUNDLE_BYTES } from "../../base/limits.ts";
import { fieldsFor, HOST_SECTIONS, OMITTABLE_SECTIONS, SECTIONS } from "../../core/bundle/sections.ts";
import { exportHandoff } from "../../features/export/export.ts";
import { describeExport } from "../../features/export/report.ts";
import { citable } from "../../store/chains.ts";
import { openStore } from "../../store/store.ts";
import { renderBrief } from "../../views/brief/brief.ts";
import { chooseStored } from "../repository.ts";
import { AgentName, defineTool, Name } from "../tool.ts";

const Statement = z.string().max(20_000);
const listOf = (meaning: string) => z.array(Statement).max(100).optional().describe(meaning);

const REPORT_LENGTH = 4_000;

export const exportHandoffTool = defineTool({
  name: "export_handoff",
  title: "Export a handoff",
  description:
    "Makes a redacted handoff from an agent's session and the state of git, and stores it in this clone. Nothing is published and no file of the project changes. With dry_run it only returns the brief. Add your decisions and next actions: they are labelled as your claims.",
  annotations: { readOnlyHint: false, destructiveHint: false, idempotentHint: false, openWorldHint: false },
  input: {
    dry_run: z.boolean().default(false).describe("Preview the brief, and store nothing"),
    session_id: Name.optional().describe("From list_sessions. Default: the newest session in this worktree"),
    provider: AgentName,
    no_session: z.boolean().optional().describe("Read no session: only the workspace and your statements"),
    objective: Statement.optional().describe("What the task is for, in place of the opening request"),
    ...fieldsFor(HOST_SECTIONS, (name) => listOf(SECTIONS[name].host.description)),
    parent: Name.optional().describe("The handoff whose task this one continues: an id or a branch"),
    new_task: z.boolean().optional().describe("Start a task, though the session has one"),
    close: z.boolean().optional().describe("Mark the task as done"),
    resolve: listOf("Words of inherited next actions, blockers, questions or constraints that no longer apply"),
    max_bytes: z.int().min(BUNDLE_BYTES.least).max(BUNDLE_BYTES.most).optional().describe("The bundle's budget"),
    omit: z.array(z.enum(OMITTABLE_SECTIONS)).min(1).optional().describe("Sections to leave out"),
  },
  output: {
    id: z.string(),
    task: z.string(),
    outcome: z.string().describe("stored, preview, or unchanged: an earlier handoff says the same"),
    text: z.string().describe("The brief of a preview, else a report of what the handoff holds"),
  },
  async run(project, input, served) {
    const {
      dry_run,
      session_id,
      provider,
      no_session,
      parent,
      new_task,
      close,
      resolve,
      max_bytes,
      omit,
      ...statements
    } = input;
    // Chosen here, because the export would take a file for a parent, and fetch to find one.
    const continued = parent === undefined ? undefined : await chooseStored(served, project, parent);
    const { handoff, outcome, notices } = await exportHandoff(project, {
      fetch: served.fetch,
      dryRun: dry_run,
      session: session_id,
      provider,
      noSession: no_session,
      parent: continued,
      newTask: new_task,
      close,
      resolve,
      askedByAgent: session_id === undefined && provider === undefined,
      maxBytes: max_bytes,
      omit,
      statements,
    });
    const { bundle } = handoff;
    const isKept = outcome === "stored" || outcome === "unchanged";
    const text = isKept
      ? clipMiddle(describeExport(bundle, outcome), REPORT_LENGTH)
      : renderBrief(
          await citable(bundle, project.repository && (await openStore(project.repository, project.settings))),
          { stored: false },
        );
    if (outcome === "stored") notices.push("It stays in this clone until the user runs `git handoff push`.");
    return { id: bundle.id, task: bundle.task.id, outcome, text, notices: [...(continued?.notices ?? []), ...notices] };
  },
});
