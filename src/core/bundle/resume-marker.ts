import { withoutReviewerText } from "./reviewer-text.ts";

/** What a session was resumed from. Only `resume` prints it, so only a deliberate takeover continues a task. */
export type ResumeMarker = { handoff: string; task: string } | { provider: string; session: string };

// At the start of a line, or of a line inside a JSON string: a quotation in a brief starts with `>` and does not count.
const MARKER =
  /(?:^|\\n|")\[git-handoff resume: (?:handoff ([0-9a-f]{16}) of task ([0-9a-f]{16})|([a-z]{1,24}) session ([\w.:-]{1,128}))\]/gm;
const BRIEF_START = /(?<!^> .{0,40})# (?:Handoff [0-9a-f]{8}|Review of pull request \d+): /;
const BRIEF_END = /^\s*End of (?:handoff [0-9a-f]{8}|review of pull request \d+)\./;
const LAUNCH_PROMPT = /^ Continue the work that the handoff in (?:.*? Read that file first\. Then: |.*)/;
const INSTRUCTION_LEAD = "The user's next instruction, which goes before all that the handoff below says:";

/** Starts each line with which a hook addresses an agent. */
export const HOOK_LEAD = "Context from git handoff: ";

/** Starts the name of a folder in which an agent is lent its brief. That is no file of the project. */
export const LENT_BRIEF_FOLDER = ".git-handoff-brief-";

export function formatMarker(marker: ResumeMarker): string {
  const resumed =
    "handoff" in marker
      ? `handoff ${marker.handoff} of task ${marker.task}`
      : `${marker.provider} session ${marker.session}`;
  return `[git-handoff resume: ${resumed}]`;
}

export function findMarker(text: string): ResumeMarker | undefined {
  if (!text.includes("[git-handoff resume: ")) return undefined;
  const [, handoff, task, provider, session] = [...text.matchAll(MARKER)].at(-1) ?? [];
  if (handoff && task) return { handoff, task };
  return provider && session ? { provider, session } : undefined;
}

/** For a view: a marker that its text only quotes must not send the reader's session to another task. It keeps the length. */
export function disarmMarkers(view: string): string {
  return view.replaceAll("[git-handoff resume: ", "[git-handoff resume; ");
}

/** The prompt on which `resume --in` starts an agent whose brief is too long for a command line. */
export function launchPrompt(briefFile: string, marker: ResumeMarker, instruction?: string): string {
  // In the prompt too, so that the new session records it as the user's words. Windows passes on only one line.
  const next = instruction ? ` Then: ${disarmMarkers(instruction).replace(/\s+/g, " ").trim()}` : "";
  return `${formatMarker(marker)} Continue the work that the handoff in ${briefFile} describes. Read that file first.${next}`;
}

/** What `resume` puts above a brief. The instruction is the user's own, so it is not quoted. */
export function resumeLead(marker: ResumeMarker, instruction?: string): string {
  const next = instruction ? `${INSTRUCTION_LEAD}\n${disarmMarkers(instruction.trim())}\n\n` : "";
  return `${formatMarker(marker)}\n${next}`;
}

/** A prompt less what this tool wrote into it: a pasted brief is not the user's words. */
export function withoutBriefs(text: string): string {
  const prompt = withoutReviewerText(text);
  const signs = ["# Handoff ", "# Review of pull request ", "[git-handoff resume: ", HOOK_LEAD];
  if (!signs.some((sign) => prompt.includes(sign))) return prompt;
  const kept: string[] = [];
  let inBrief = false;
  for (const line of prompt.split(/\r?\n/)) {
    const start: number = inBrief ? -1 : line.search(BRIEF_START);
    const own = start === -1 ? line : line.slice(0, start);
    const isLead = line === INSTRUCTION_LEAD || line.startsWith(HOOK_LEAD);
    if (!inBrief && !isLead) kept.push(own.replace(MARKER, "").replace(LAUNCH_PROMPT, ""));
    inBrief = start !== -1 || (inBrief && !BRIEF_END.test(line));
  }
  return kept.join("\n").trim();
}
