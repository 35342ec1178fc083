import { AGENT_LABELS } from "../core/agents.ts";
import type { Option } from "./command.ts";

export const PROVIDER_NAMES = Object.keys(AGENT_LABELS);

export const PROVIDER_OPTION: Option = {
  syntax: "--provider <NAME>",
  description: "only this agent",
  choices: PROVIDER_NAMES,
};
