import { inert, oneLine } from "../core/text.ts";

/** What would open a heading, a fence, a rule, a further quotation or a block of HTML at the start of a line. */
const STRUCTURE = /^(\s{0,8}(?:(?:[-*+]|\d{1,3}[.)])\s{1,4})?)(#{1,6}(?:\s|$)|```|~~~|[=-]+\s*$|>|<)/;

/** A stranger's text as a quotation that it cannot leave, and in which it cannot pose as a part of the page. */
export function quote(text: string): string {
  return inert(text)
    .split("\n")
    .map((line) => `> ${line.replace(STRUCTURE, "$1\\$2")}`.trimEnd())
    .join("\n");
}

/** A stranger's path or command as one code span. */
export function code(text: string, most = 200): string {
  const line = oneLine(text, most) || " ";
  const ticks = "`".repeat(Math.max(0, ...(line.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return ticks.length > 1 ? `${ticks} ${line} ${ticks}` : `\`${line}\``;
}

export function tableRow(cells: readonly string[]): string {
  return `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
}

/** Such as "`a`, `b` and 3 more". */
export function namePaths(paths: readonly string[], unnamed = 0, most = 3): string {
  const named = paths.slice(0, most).map((path) => code(path));
  const rest = paths.length - named.length + unnamed;
  const last = rest > 0 ? `${rest} more` : named.pop();
  return named.length > 0 ? `${named.join(", ")} and ${last}` : (last ?? "");
}

/** A stranger's short phrase: as it is if no character in it can be markup, else as a code span. */
export function plainOrCode(text: string, most = 200): string {
  return text.length <= most && /^[A-Za-z0-9][A-Za-z0-9 ,.;:'-]*$/.test(text) ? text : code(text, most);
}
