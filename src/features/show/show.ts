import { badUsage } from "../../base/errors.ts";
import { inert, inertJson } from "../../base/text.ts";
import { citingOnly } from "../../core/bundle/citations.ts";
import type { Handoff } from "../../core/bundle/handoff.ts";
import { toYaml } from "../../core/bundle/yaml.ts";
import type { Project } from "../../project/project.ts";
import { citable } from "../../store/chains.ts";
import { withNotFetched } from "../../store/partial/not-fetched.ts";
import { refuseBadSignature } from "../../store/signatures/check.ts";
import { renderBrief } from "../../views/brief/brief.ts";
import type { PullReport } from "../../views/pull-request.ts";
import { type ChoiceWithChain, type ChooseOptions, chooseHandoff } from "../find/find.ts";
import type { RemoteOptions } from "../find/remote/open.ts";
import type { ExaminedWork } from "./review.ts";

export const VIEWS = ["continue", "review", "transcript"] as const;
export const FORMATS = ["md", "yaml", "json", "html"] as const;

export interface ShowOptions extends ChooseOptions {
  view?: (typeof VIEWS)[number] | undefined;
  /** `html` implies the review. */
  format?: (typeof FORMATS)[number] | undefined;
  /** For a view in Markdown. */
  maxBytes?: number | undefined;
  /** In place of `selector`: the number or URL of a pull request. */
  pr?: string | number | undefined;
}

export interface Shown {
  handoff: Handoff;
  text: string;
  notices: string[];
  pullRequest?: PullReport;
}

const LEAST_VIEW_BYTES = 1024;

/** Finds a handoff and renders it. */
export async function showHandoff(project: Project, options: ShowOptions = {}): Promise<Shown> {
  checkRendering(options);
  if (options.pr !== undefined) {
    if (options.selector !== undefined)
      throw badUsage("Both a handoff and a pull request were named.", "Leave out one of them.");
    return (await import("./show-pull.ts")).showPullRequest(project, options.pr, options, renderChoice);
  }
  const choice = await chooseHandoff(project, options);
  const text = await renderChoice(project, choice, options);
  return { handoff: choice.handoff, text, notices: withNotFetched(choice.notices, choice.store) };
}

/** The same for a repository that has no clone here. */
export async function showRemoteHandoff(project: Project, options: ShowOptions & RemoteOptions): Promise<Shown> {
  checkRendering(options);
  const choice = await (await import("../find/remote/choose.ts")).chooseRemoteHandoff(project, options);
  const { view = "continue", format = "md" } = options;
  // Without a clone, the brief is how a task is resumed.
  if (view === "continue" && format === "md") refuseBadSignature(choice.handoff.bundle.id, choice.signature);
  // The repository around the reader may be any other, so the review must not compare with it.
  const text = await renderChoice({ ...project, repository: null }, choice, options);
  return { handoff: choice.handoff, text, notices: choice.notices };
}

export async function renderChoice(
  project: Project,
  choice: ChoiceWithChain,
  options: ShowOptions,
  work?: ExaminedWork,
): Promise<string> {
  const { view, format = "md", maxBytes, selector } = options;
  const { bundle, document, text } = choice.handoff;
  if (format === "json") return inertJson(document, 2);
  // A stranger's YAML may hold raw control characters. Written again they are escapes, and the data stays the same.
  if (format === "yaml") return (inert(text) === text ? text : toYaml(document)).replace(/\n$/, "");
  const location = { file: choice.file ? selector : undefined, url: choice.url };
  if (view === "review" || format === "html") {
    return (await import("./review.ts")).renderReview(project, choice, { format, maxBytes, selector, location, work });
  }
  const known = choice.chain?.map(({ id }) => id);
  const shown = known ? citingOnly(bundle, known) : await citable(bundle, choice.store);
  if (view === "transcript") return (await import("../../views/transcript.ts")).renderTranscript(shown, maxBytes);
  return renderBrief(shown, { maxBytes, signature: choice.signature, ...location });
}

function checkRendering({ view, format = "md", maxBytes }: ShowOptions): void {
  if (view && view !== "continue" && (format === "yaml" || format === "json")) {
    throw badUsage(
      `${format.toUpperCase()} is the bundle itself, which has no ${view} view.`,
      "Leave out --view, or use --format md.",
    );
  }
  if (view && view !== "review" && format === "html") {
    throw badUsage(
      `The page is the review, so it cannot show the ${view} view.`,
      "Leave out --view, or use --format md.",
    );
  }
  if (maxBytes !== undefined && format !== "md") {
    throw badUsage(
      `Only a Markdown view is cut to a budget, and ${format.toUpperCase()} is always whole.`,
      "Leave out --max-bytes, or use --format md.",
    );
  }
  if (maxBytes !== undefined && maxBytes < LEAST_VIEW_BYTES) {
    throw badUsage(`No view fits in ${maxBytes} bytes.`, `Give --max-bytes ${LEAST_VIEW_BYTES} or more.`);
  }
}
