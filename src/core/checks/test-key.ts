import type { Step } from "./shell/steps.ts";

/** Options that change how a run is shown or cached, but not which tests it runs. */
const PRESENTATION =
  /^(?:-v+|-q+|--verbose|--quiet|--silent|--(?:no-)?colou?rs?|--no-header|--no-?capture|--no-progress|-{1,2}json|-count=1|--(?:colou?rs?|(?:test-)?reporter|tb|console|verbosity|durations)=.*|--output-on-failure)$/;
const PRESENTATION_WITH_VALUE = /^--(?:(?:test-)?reporter|tb|console|verbosity)$/;
const PRESENTATION_VARIABLE = /^(?:CI|NO_COLOR|FORCE_COLOR|TERM|CARGO_TERM_COLOR|RUST_BACKTRACE|PYTHONUNBUFFERED)=/;

/** The name under which runs of one check are grouped. */
export function testKey({ argv, assignments, container }: Step): string {
  const words = argv.filter(
    (word, at) =>
      !PRESENTATION.test(word) &&
      !PRESENTATION_WITH_VALUE.test(word) &&
      !PRESENTATION_WITH_VALUE.test(argv[at - 1] ?? ""),
  );
  if (words.at(-1) === "--") words.pop();
  const invocation = words
    .map(quote)
    .join(" ")
    .replace(/^(?:\.\/)?(?:node_modules\/\.bin|vendor\/bin|\.?venv\/bin)\//, "")
    .replace(/^python[\d.]* -m (?=pytest\b)/, "")
    .replace(/^(npm|pnpm|yarn) (?:run(?:-script)? test|t)(?= |$)/, "$1 test");
  const variables = assignments.filter((assignment) => !PRESENTATION_VARIABLE.test(assignment));
  return [...(container === null ? [] : [`[${container}]`]), ...variables, invocation].join(" ");
}

function quote(word: string): string {
  return /^[^\s'"|&;<>()]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
