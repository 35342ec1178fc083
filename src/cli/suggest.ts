import { closest, distance } from "fastest-levenshtein";

/** A question to append to an error, or nothing if no name is close. */
export function didYouMean(word: string, names: readonly string[]): string {
  const best = names.length > 0 ? closest(word, names) : undefined;
  return best !== undefined && distance(word, best) <= 2 ? ` Did you mean ${best}?` : "";
}
