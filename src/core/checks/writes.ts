import { type Target, targetsOf, UNNAMED } from "./file-commands.ts";
import { rewritesFiles } from "./rewriters.ts";
import { MAX_PATH_LENGTH, TEXT_TOOLS } from "./shell/arguments.ts";
import { locate, type Step } from "./shell/steps.ts";
import type { Redirect } from "./shell/tokenize.ts";

const NO_FILE = /^(?:\/dev\/|\/proc\/|(?:nul|\$null|-|)$)/i;
const TEMPORARY = /^\$\{?(?:TMPDIR|TMP|TEMP)\b|^\$\(mktemp/;

/** The files that a step changes, with paths as seen from where the line started. */
export function writesOf(step: Step): Target[] {
  if (step.redirects.length === 0 && TEXT_TOOLS.has(step.program)) return [];
  const named = targetsOf(step.program, step.args);
  // A path in a container may or may not be one of ours.
  const own = step.container === null ? named : named.map((): Target => UNNAMED);
  const redirected = step.redirects.filter(writesToFile).map(({ target }): Target => {
    return target.literal || NO_FILE.test(target.text) || TEMPORARY.test(target.text)
      ? { path: target.text, change: "modified" }
      : UNNAMED;
  });
  const targets = own.concat(redirected, rewritesFiles(step) ? [UNNAMED] : []);
  return targets.flatMap((target): Target[] => {
    if (target === UNNAMED || target.path.length > MAX_PATH_LENGTH) return [UNNAMED];
    if (NO_FILE.test(target.path) || TEMPORARY.test(target.path)) return [];
    const isCertain = !step.exit.conditional && !target.path.includes("$") && !target.path.startsWith("~");
    const path = isCertain ? locate(step, target.path) : null;
    return [path === null ? UNNAMED : { path, change: target.change }];
  });
}

export function writesToFile({ operator, target }: Redirect): boolean {
  return operator.includes(">") && !(operator.endsWith("&") && /^[\d-]$/.test(target.text));
}
