import { kindOfName, NAME_CUE } from "../names.ts";
import { before, endOf, matchAt, scan } from "../scan.ts";
import type { Finding } from "../spans.ts";
import { assignedValue } from "./assignments.ts";
import { spokenValue } from "./prose.ts";

const NAME_ENDING = new RegExp(`(?:${NAME_CUE})[\\w-]{0,60}`, "gi");

const IN_PASSING = /$|[.,](?:$|\s)|(?: [a-z]{1,14}){9} |(?: [a-z]{1,14}){2,6}[.,](?:$|\s)/y;

/** Secrets that are known by the name before them, in any syntax or in a sentence. */
export function findNamedValues(text: string): Finding[] {
  return scan(text, NAME_ENDING, (match) => {
    const start = nameStart(text, match.index);
    const end = endOf(match);
    // Most mentions are in passing, with only short plain words after them.
    if (!/passw|phrase|code|pw/i.test(match[0]) && text[start] !== "-" && matchAt(IN_PASSING, text, end))
      return undefined;
    const name = text.slice(start, end);
    // In a sentence the two words of "API key" stand apart.
    const kind = kindOfName(/^key$/i.test(name) ? `${/(\w+) $/.exec(before(text, start, 16))?.[1] ?? ""} key` : name);
    if (!kind) return undefined;
    const mention = { name, kind, start, end };
    return assignedValue(text, mention) ?? spokenValue(text, mention);
  });
}

function nameStart(text: string, index: number): number {
  let start = index;
  while (start > 0 && index - start < 60 && /[\w-]/.test(text.charAt(start - 1))) start--;
  // The n of an escaped line end is no part of the name.
  return text[start - 1] === "\\" && start < index && "nrt".includes(text.charAt(start)) ? start + 1 : start;
}
