import { HandoffError } from "../core/errors.ts";
import type { Handoff } from "../core/handoff.ts";
import { inert, inertJson } from "../core/text.ts";
import { toYaml } from "../core/yaml/write.ts";
import { renderBrief } from "../views/brief.ts";
import { type Choice, type ChooseOptions, chooseHandoff } from "./choose-handoff.ts";
import type { Project } from "./project.ts";

export const VIEWS = ["continue", "review", "transcript"] as const;
export const FORMATS = ["md", "yaml", "json", "html"] as const;

export interface ShowOptions extends ChooseOptions {
  view?: (typeof VIEWS)[number] | undefined;
  format?: (typeof FORMATS)[number] | undefined;
  /** For a view in Markdown. */
  maxBytes?: number | undefined;
}

export interface Shown {
  handoff: Handoff;
  text: string;
  notices: string[];
}

const LEAST_VIEW_BYTES = 1024;

/** Finds a handoff and renders it. */
export async function showHandoff(project: Project, options: ShowOptions = {}): Promise<Shown> {
  if (options.maxBytes !== undefined && options.maxBytes < LEAST_VIEW_BYTES) {
    throw new HandoffError("usage", `No view fits in ${options.maxBytes} bytes.`, {
      hint: `Give --max-bytes ${LEAST_VIEW_BYTES} or more.`,
    });
  }
  const choice = await chooseHandoff(project, options);
  return { handoff: choice.handoff, text: await renderChoice(project, choice, options), notices: choice.notices };
}

export async function renderChoice(
  _project: Project,
  choice: Choice,
  { view, format, maxBytes }: ShowOptions,
): Promise<string> {
  const { bundle, document, text } = choice.handoff;
  if (format === "json") return inertJson(document, 2);
  // A stranger's YAML may hold raw control characters. Written again they are escapes, and the data stays the same.
  if (format === "yaml") return (inert(text) === text ? text : toYaml(document)).replace(/\n$/, "");
  if (view === "transcript") return (await import("../views/transcript.ts")).renderTranscript(bundle, maxBytes);
  return renderBrief(bundle, { maxBytes });
}
