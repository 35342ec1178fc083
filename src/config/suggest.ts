import { distance } from "fastest-levenshtein";

/** A hint for a word that is none of `choices`: the one that was probably meant, or else all of them. */
export function suggest(word: string, choices: readonly string[], groups: readonly string[] = []): string {
  const letters = (text: string) => text.toLowerCase().replace(/[^a-z]/g, "");
  const lastPart = (text: string) => text.slice(text.lastIndexOf(".") + 1);
  const nearest = (part: (text: string) => string) => {
    const typed = letters(part(word.slice(0, 100)));
    const [best] = [...choices, ...groups]
      .map((choice) => ({ choice, edits: distance(typed, letters(part(choice))) }))
      .toSorted((a, b) => a.edits - b.edits);
    return best && best.edits <= Math.min(3, Math.ceil(typed.length / 3)) ? best.choice : undefined;
  };
  // The last part alone finds a setting that stands at the wrong level.
  const meant = nearest((text) => text) ?? nearest(lastPart);
  return meant ? `Did you mean ${meant}?` : `Use one of: ${choices.join(", ")}.`;
}
