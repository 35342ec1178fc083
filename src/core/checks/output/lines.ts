/** No runner's verdict is this long, and the bound keeps every pattern's cost per line constant. */
const MAX_LINE = 1000;
// biome-ignore lint/suspicious/noControlCharactersInRegex: terminal escapes are what it removes
const TERMINAL_ESCAPE = /\u001b(?:\[[0-?]*[ -/]*[@-~]|\][^\u0007\u001b]*(?:\u0007|\u001b\\)|\(B)/g;
/** What turbo, pnpm, mise and docker compose put before each line of a task. */
const TASK_PREFIX = /^(?:[\w@/.-]+[: ]test[\w:-]*:|\[test[\w:-]*\]|[\w.-]+-\d+ +\|)(?: (?!ERROR task failed)|$)/;

/** The lines as a terminal would leave them, without colour. An overlong line becomes an empty one. */
export function plainLines(output: string): string[] {
  return output.split("\n").map((raw) => {
    const line = raw.trimEnd();
    const visible = line.slice(line.lastIndexOf("\r") + 1).replace(TERMINAL_ESCAPE, "");
    return visible.length > MAX_LINE ? "" : visible.trimEnd();
  });
}

/** The lines as the runner itself wrote them. */
export function runnerLines(output: string): string[] {
  return plainLines(output).map((prefixed) => {
    const line = prefixed.replace(TASK_PREFIX, "");
    return fromGoEvent(line) ?? line;
  });
}

/** `go test -json` wraps each line of its usual report in an event. */
function fromGoEvent(line: string): string | undefined {
  if (!line.startsWith('{"') || !line.includes('"Action":"')) return undefined;
  try {
    const { Output } = JSON.parse(line) as { Output?: unknown };
    return typeof Output === "string" ? Output.trimEnd() : "";
  } catch {
    return undefined;
  }
}
