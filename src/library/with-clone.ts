import * as z from "zod/mini";
import { fieldsFor, HOST_SECTIONS, OMITTABLE_SECTIONS } from "../core/bundle/sections.ts";
import type { PushedHandoff } from "../features/sync/report.ts";
import { Count, call, FILTER, Flag, Name, Pull, RENDERING } from "./call.ts";
import type {
  ContextOptions,
  ExpandOptions,
  ExplainOptions,
  ExportAllOptions,
  ExportOptions,
  FetchOptions,
  ForgetOptions,
  HandoffOptions,
  ListOptions,
  ListSessionsOptions,
  PushOptions,
  ResumeOptions,
  SearchOptions,
  ShowOptions,
} from "./options.ts";
import type {
  Checked,
  Closed,
  Expansion,
  Explanation,
  Exported,
  ExportedAll,
  Fetched,
  Forgotten,
  HandoffList,
  Key,
  Pushed,
  Resumed,
  SearchResults,
  SessionList,
  Shown,
} from "./results.ts";

const READING = { remote: Name, fetch: Flag };

/** This repository's agent sessions. */
export function listSessions(options: ListSessionsOptions = {}): Promise<SessionList> {
  return call(options, { provider: Name, limit: Count }, async (project, checked) => {
    const feature = await import("../features/sessions/sessions.ts");
    return { ...(await feature.listSessions(project, checked)), notices: [] };
  });
}

/** Each task's newest handoff, on any branch. */
export function listHandoffs(options: ListOptions = {}): Promise<HandoffList> {
  return call(options, { ...READING, ...FILTER, range: Name }, async (project, checked) => {
    const feature = await import("../features/find/list.ts");
    return feature.listHandoffs(project, checked);
  });
}

/** The handoffs and local sessions that hold all the words: one for each task, the best first. */
export function searchHistory(options: SearchOptions): Promise<SearchResults> {
  const fields = { ...READING, query: z.string(), path: Name, since: Name, limit: Count };
  return call(options, fields, async (project, checked) => {
    const feature = await import("../features/search/search.ts");
    return feature.searchHistory(project, checked);
  });
}

/** One handoff, as data and as text. */
export function showHandoff(options: ShowOptions = {}): Promise<Shown> {
  return call(options, { ...READING, ...RENDERING, handoff: Name, pr: Pull }, async (project, checked) => {
    const feature = await import("../features/show/show.ts");
    const { handoff, text, pullRequest, notices } = await feature.showHandoff(project, {
      ...checked,
      selector: checked.handoff,
    });
    return { bundle: handoff.bundle, text, ...(pullRequest && { pull_request: pullRequest }), notices };
  });
}

/** One entry of a handoff, uncut and redacted, from its session on this machine. */
export function expandHandoff(options: ExpandOptions): Promise<Expansion> {
  return call(options, { ...READING, handoff: Name, ref: z.string() }, async (project, checked) => {
    const feature = await import("../features/show/expand.ts");
    const { entries, notices } = await feature.expandHandoff(project, { ...checked, selector: checked.handoff });
    return { entries, notices };
  });
}

/** Compares a handoff with the workspace as it is now. */
export function checkHandoff(options: HandoffOptions = {}): Promise<Checked> {
  return call(options, { ...READING, handoff: Name }, async (project, checked) => {
    const feature = await import("../features/status/status.ts");
    const { handoff, status, notices } = await feature.checkHandoff(project, { ...checked, selector: checked.handoff });
    return { bundle: handoff.bundle, status, notices };
  });
}

/** The requests behind lines of a file. */
export function explainLines(options: ExplainOptions): Promise<Explanation> {
  return call(
    options,
    { ...READING, file: Name.def.innerType, line: Count, endLine: Count },
    async (project, checked) => {
      const feature = await import("../features/why/why.ts");
      return feature.explainLines(project, checked);
    },
  );
}

const Ids = z.optional(z.array(z.string()).check(z.minLength(1)));

const EXPORT = {
  provider: Name,
  session: z.optional(z.union([Name, z.literal(false)])),
  devspaceAgentId: Name,
  statements: z.optional(
    z.strictObject({
      objective: z.optional(z.string()),
      ...fieldsFor(HOST_SECTIONS, () => z.optional(z.array(z.string()))),
    }),
  ),
  dryRun: Flag,
  output: Name,
  maxBytes: Count,
  omit: z.optional(z.array(z.enum(OMITTABLE_SECTIONS))),
  parent: Name,
  newTask: Flag,
  close: Flag,
  resolve: z.optional(z.array(z.string())),
  withChanges: Flag,
  remote: Name,
};

/** Stores a handoff for each past session of this repository that has none. It publishes nothing. */
export function exportAllSessions(options: ExportAllOptions = {}): Promise<ExportedAll> {
  const fields = { ...READING, provider: Name, since: Name, dryRun: Flag, maxBytes: Count, omit: EXPORT.omit };
  return call(options, fields, async (project, checked) => {
    const feature = await import("../features/export/export-all.ts");
    return feature.exportAllSessions(project, checked);
  });
}

/** Builds a handoff from a session and the workspace, and stores it in this clone. */
export function exportHandoff(options: ExportOptions = {}): Promise<Exported> {
  return call(options, EXPORT, async (project, { session, devspaceAgentId: agent, ...checked }) => {
    const feature = await import("../features/export/export.ts");
    const source = session === false ? { noSession: true } : { session };
    const { outcome, handoff, notices } = await feature.exportHandoff(project, { ...checked, ...source, agent });
    return { outcome, bundle: handoff.bundle, yaml: handoff.text, notices };
  });
}

/** Checks a handoff, restores its work if asked to, and gives the prompt for the agent that takes over. */
export function resumeHandoff(options: ResumeOptions = {}): Promise<Resumed> {
  const fields = {
    handoff: Name,
    provider: Name,
    session: Name,
    pr: Pull,
    apply: Flag,
    force: Flag,
    // biome-ignore lint/suspicious/noThenProperty: it is named after the flag, and only a function makes a thenable
    then: Name,
    remote: Name,
    fetch: Flag,
  };
  return call(options, fields, async (project, checked) => {
    const feature = await import("../features/resume/resume.ts");
    const {
      handoff,
      status,
      brief,
      applied: work,
      pullRequest,
      notices,
    } = await feature.resumeHandoff(project, { ...checked, selector: checked.handoff, instruction: checked.then });
    const applied = work && {
      state: work.state,
      branch: work.branch,
      paths: work.paths,
      left_out: work.left_out,
      identical: work.identical,
    };
    return {
      bundle: handoff.bundle,
      status,
      brief,
      applied,
      ...(pullRequest && { pull_request: pullRequest }),
      notices,
    };
  });
}

/** Marks the task of a handoff as done, in this clone. */
export function closeTask(options: HandoffOptions = {}): Promise<Closed> {
  return call(options, { ...READING, handoff: Name }, async (project, checked) => {
    const feature = await import("../features/close/close.ts");
    return feature.closeTask(project, { ...checked, selector: checked.handoff });
  });
}

/** Publishes handoffs, with the prompts that they quote. Unlike the command, it does not ask first. */
export function pushHandoffs(options: PushOptions = {}): Promise<Pushed> {
  const summary = ({ id, task, branch, title }: PushedHandoff) => ({ id, task, branch, title });
  return call(
    options,
    { ids: Ids, dryRun: Flag, remote: Name, confirmRecipients: Flag },
    async (project, { confirmRecipients: yes, ...checked }) => {
      const feature = await import("../features/sync/push.ts");
      const { remote, pushed, already_published, notices } = await feature.pushHandoffs(project, { ...checked, yes });
      return { remote, pushed: pushed.map(summary), already_published: already_published.map(summary), notices };
    },
  );
}

/** Receives a remote's handoffs. */
export function fetchHandoffs(options: FetchOptions = {}): Promise<Fetched> {
  return call(options, { remote: Name }, async (project, checked) => {
    const feature = await import("../features/sync/fetch.ts");
    const { remote, received, removed, notices } = await feature.fetchHandoffs(project, checked);
    return { remote, received, removed, notices };
  });
}

/** This user's public key for `publish.recipients`. The secret one is made if there is none, and never replaced. */
export function ensureKey(options: ContextOptions = {}): Promise<Key> {
  return call(options, {}, async ({ context }) => {
    const feature = await import("../features/sync/key.ts");
    return { ...(await feature.ensureKey(context)), notices: [] };
  });
}

/** Removes handoffs, history included. Unlike the command, it does not ask first. */
export function forgetHandoffs(options: ForgetOptions): Promise<Forgotten> {
  const fields = { ids: Ids, task: Name, session: Name, grep: Name, olderThan: Name, push: Flag, remote: Name };
  return call(options, fields, async (project, checked) => {
    const feature = await import("../features/forget/forget.ts");
    const { forgotten, still_on, same_text, notices } = await feature.forgetHandoffs(project, checked);
    return { forgotten, still_on, same_text, notices };
  });
}
