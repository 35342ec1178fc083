// Most of an agent's commands read files or ask git. One pattern tells those, far sooner than a parse would.

const READERS = [
  "cat|cd|echo|grep|head|ls|nl|pwd|rg|tail|wc",
  "git (?:add|blame|branch|diff|fetch|grep|log|ls-files|push|rev-parse|show|status)",
  "gh (?:api|(?:pr|issue|run) (?:view|list|diff|checks))",
].join("|");
/** Nothing in it can start a command or write a file. */
const ARGUMENT = String.raw`(?:[\w@%+:,./*=~^-]+|(?:--?[\w-]+=)?(?:'[^']*'|"(?:[^"\x60$\\]|\\.)*")|2>&1|2>/dev/null)`;
const LINE_RANGE = String.raw`sed -n '?\d+,\d+p'?(?: [\w./][\w./-]*)?`;
const STEP = `(?:(?:${READERS})(?: ${ARGUMENT})*|${LINE_RANGE})`;
const ONLY_LOOKS = new RegExp(String.raw`^(?:${STEP}(?:$|(?: \| | && | \|\| |; )))+$`);
/** With one of these options, any program is taken for a fixer. */
const MAY_FIX = /--(?:fix|write|apply|auto|in-place|continue)/;
const LONGEST = 1000;

/** True only for a command that runs no test, makes no commit and changes no file. False proves nothing. */
export function onlyLooks(command: string): boolean {
  return command.length <= LONGEST && ONLY_LOOKS.test(command) && !MAY_FIX.test(command);
}
