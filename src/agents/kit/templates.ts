/** The text of a slash command, cut at the places that a client fills. There is one more text than there are slots. */
export interface Template {
  texts: string[];
  slots: string[];
  /** Of two templates that fit a prompt, the one that explains more of it is meant. */
  fixedLength: number;
}

const ALL_ARGUMENTS = /\$ARGUMENTS|\$@|\{\{args\}\}/;
const SOME_ARGUMENTS = /\$\d+|\$\{@:\d+(?::\d+)?\}/;
/** A command's output or a file's contents. */
const INSERTION = /!`[^`]+`|[!@]\{(?:[^{}]|\{\{args\}\})+\}/;
const SLOT = new RegExp(`(${[INSERTION, ALL_ARGUMENTS, SOME_ARGUMENTS].map(({ source }) => source).join("|")})`);
/** "Fix $ARGUMENTS" would fit much that people type out. */
const LEAST_FIXED_LENGTH = 24;
const MOST_SLOTS = 200;

/** Undefined for a template that is too short to be recognised, or is nearly all slots. */
export function parseTemplate(source: string, beforeArguments = "\n"): Template | undefined {
  const takesArguments = ALL_ARGUMENTS.test(source) || SOME_ARGUMENTS.test(source);
  // Where a template has no place for the arguments, clients append them.
  const pieces = (takesArguments ? source.trim() : `${source.trim()}${beforeArguments}$ARGUMENTS`).split(SLOT);
  const texts = pieces.filter((_, index) => index % 2 === 0);
  const slots = pieces.filter((_, index) => index % 2 === 1);
  const fixedLength = texts.reduce((sum, text) => sum + text.trim().length, 0);
  return fixedLength < LEAST_FIXED_LENGTH || slots.length > MOST_SLOTS ? undefined : { texts, slots, fixedLength };
}

/** The arguments that make `sent` of this template, or undefined if none do. */
export function argumentsIn({ texts, slots }: Template, sent: string): string | undefined {
  const fillings = fillingsIn(texts, sent.replace(/\r\n?/g, "\n").trim());
  if (!fillings) return undefined;
  // Where only white space follows an insertion, nothing shows its end. Then no word is surely the user's.
  const isInserted = (index: number): boolean =>
    INSERTION.test(slots[index] ?? "") || (index > 0 && !texts[index]?.trim() && isInserted(index - 1));
  const typed = [
    ...new Map(
      slots.flatMap((slot, index) => (isInserted(index) ? [] : [[slot, fillings[index]?.trim() ?? ""] as const])),
    ),
  ];
  const positionOf = (slot: string): number => Number(/\d+/.exec(slot)?.[0]);
  return (
    typed.find(([slot]) => ALL_ARGUMENTS.test(slot))?.[1] ??
    typed
      .sort(([one], [other]) => positionOf(one) - positionOf(other))
      .flatMap(([, filling]) => filling || [])
      .join(" ")
  );
}

/** What stands between the texts. It searches instead of matching a pattern, so that no template can make it slow. */
function fillingsIn([first = "", ...others]: readonly string[], sent: string): string[] | undefined {
  const last = others.pop();
  if (last === undefined) return undefined;
  // Beside an empty slot at either end, the template's white space was trimmed away.
  const before = first ? "" : leadingSpace(others[0] ?? last);
  const after = last ? "" : trailingSpace([first, ...others]);
  const fill = (text: string): string[] | undefined => {
    if (!text.startsWith(first) || !text.endsWith(last)) return undefined;
    const fillings: string[] = [];
    let position = first.length;
    for (const between of others) {
      const found = text.indexOf(between, position);
      if (found === -1) return undefined;
      fillings.push(text.slice(position, found));
      position = found + between.length;
    }
    const end = text.length - last.length;
    return position <= end ? [...fillings, text.slice(position, end)] : undefined;
  };
  return fill(sent + after) ?? fill(before + sent + after);
}

function leadingSpace(text: string): string {
  return text.slice(0, text.length - text.trimStart().length);
}

function trailingSpace(texts: readonly string[]): string {
  const joined = texts.join("");
  return joined.slice(joined.trimEnd().length);
}
