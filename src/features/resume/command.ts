import { existsSync } from "node:fs";
import { agentLabel } from "../../agents/index.ts";
import { badUsage, HandoffError } from "../../base/errors.ts";
import {
  AGENT_NAMES,
  type Command,
  EXIT,
  HANDOFF_OPERAND,
  JSON_OPTION,
  NO_FETCH_OPTION,
  PROVIDER_OPTION,
  PULL_OPTION,
  REMOTE_OPTION,
} from "../../terminal/command.ts";
import { type ResumeOptions, resumeHandoff } from "./resume.ts";

export const command: Command<ResumeOptions & { then?: string; in?: string; json?: boolean; forwarded?: string[] }> = {
  summary: "Take over: check, restore the work, and give the brief to an agent",
  description:
    "Fetches, compares the handoff with your files, and prints the brief for the next agent. If a session in this worktree is newer than the handoff, the brief is made from that session. It changes nothing and exits with 3 if another agent is still working here, or the work does not apply.",
  operands: [HANDOFF_OPERAND],
  forwards: "with --in: further arguments for the agent, which go last on its command line",
  options: [
    { ...PROVIDER_OPTION, description: "take over this agent's newest session" },
    { syntax: "--session <ID>", description: "take over this session" },
    PULL_OPTION,
    { syntax: "--apply", description: "restore the carried work; for a named handoff, switch to its branch first" },
    {
      syntax: "--in <AGENT>",
      description:
        "start a fresh session on the brief: of the agent that your setting launch.AGENT starts, or of one of these",
      choices: AGENT_NAMES,
      allowsOthers: true,
    },
    { syntax: "--then <TEXT>", description: "your next instruction, which goes on top of the brief" },
    { syntax: "--force", description: "go on although another agent is still working here" },
    REMOTE_OPTION,
    NO_FETCH_OPTION,
    JSON_OPTION,
  ],
  examples: [
    { command: "git handoff resume --provider codex", purpose: "Inside any agent: continue what Codex was doing" },
    {
      command: "git handoff resume discounts --apply --in claude",
      purpose: "On another machine: get the work and start Claude Code on it",
    },
    { command: "git handoff resume --pr 42 --in codex", purpose: "Have Codex answer the review of a pull request" },
    {
      command: "git handoff resume --in claude -- --model opus",
      purpose: "Start the agent with arguments of your own",
    },
  ],

  async run(terminal, operands, { forwarded = [], ...flags }) {
    // Without --in, `--` only ends the flags, as in `resume -- BRANCH`.
    const [selector, ...surplus] = flags.in === undefined ? [...operands, ...forwarded] : operands;
    if (surplus.length > 0 || (selector?.startsWith("-") && !existsSync(selector)))
      throw badUsage("The arguments after -- are for an agent, and none is started.", "Name one with --in AGENT.");
    if (flags.in && flags.json)
      throw new HandoffError("usage", "--in starts an agent, so there is no JSON to print.", {
        hint: "Give either --in or --json.",
      });
    const project = await terminal.openProject();
    const start =
      flags.in === undefined ? undefined : await (await import("./launch.ts")).findAgent(project, flags.in, forwarded);
    const { handoff, brief, marker, status, applied, nativeResume, ranIn, pullRequest, notices } = await resumeHandoff(
      project,
      {
        ...flags,
        selector,
        instruction: flags.then,
      },
    );

    terminal.note(...notices);
    const provider = handoff.bundle.source?.provider;
    if (provider && nativeResume && (flags.in ?? provider) === provider) {
      terminal.note(`To go on in ${agentLabel(provider)} with its full history instead, run: ${nativeResume}`);
    }
    if (start) return start(brief, marker, flags.then, terminal.note);
    if (flags.json)
      terminal.json({
        id: handoff.bundle.id,
        task: handoff.bundle.task.id,
        brief,
        status,
        applied,
        native_resume: nativeResume,
        ...(ranIn !== null && { ran_in: ranIn }),
        pull_request: pullRequest,
      });
    else terminal.print(brief);
    return EXIT.done;
  },
};
