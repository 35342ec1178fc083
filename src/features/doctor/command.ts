import type { Finding } from "../../base/diagnosis.ts";
import { plural } from "../../base/text.ts";
import { type Command, EXIT, JSON_OPTION, REMOTE_OPTION } from "../../terminal/command.ts";
import { thisInstallation } from "../hooks/install/run-script.ts";

export const command: Command<{ remote?: string; fetch?: boolean; json?: boolean }> = {
  summary: "Check the setup, and say how to fix it",
  description:
    "Checks git, the settings, each agent's history, the hooks, the store and the remote. It changes nothing, gives the fix for each fault, and exits with 1 if there is one.",
  options: [REMOTE_OPTION, { syntax: "--no-fetch", description: "do not contact the remote" }, JSON_OPTION],
  examples: [{ command: "git handoff doctor", purpose: "Find out why a session or a handoff is missing" }],

  async run(terminal, _operands, { json, ...options }) {
    const { diagnose } = await import("./doctor.ts");
    const findings = await diagnose(terminal.context, { ...options, installation: thisInstallation() });
    const ok = findings.every(({ state }) => state !== "fault");
    if (json) terminal.json({ ok, findings });
    else terminal.print(renderFindings(findings));
    return ok ? EXIT.done : EXIT.failed;
  },
};

const STATE_WIDTH = "fault".length;

function renderFindings(findings: readonly Finding[]): string {
  const indent = " ".repeat(2 + STATE_WIDTH + 2);
  const hanging = (text: string): string => text.replaceAll("\n", `\n${indent}`);
  const lines = findings.flatMap(({ area, state, text, fix }, index) => [
    ...(area === findings[index - 1]?.area ? [] : [area]),
    `  ${state.padEnd(STATE_WIDTH)}  ${hanging(text)}`,
    ...(fix ? [`${indent}${state === "fault" ? "fix" : "tip"}: ${hanging(fix)}`] : []),
  ]);
  const faults = findings.filter(({ state }) => state === "fault").length;
  return [...lines, "", faults > 0 ? `Found ${plural(faults, "fault")}.` : "Found no fault."].join("\n");
}
