/** For each of a to z, the letters that usually follow it in English and in identifiers: 200 pairs, 91% of all uses. */
const FOLLOWERS = (
  "bcdgilmnprstuvy aeilou aehiklortu adeiosu acdefglmnpqrstvx aefiou einr aeiort abcdefglmnoprstvz - ei adeilostuy " +
  "aeiop acdeginostu bcdlmnoprstuvw aeiloprstu u acdegikmnorstuy acehiopstuy aehioprstuy abeilmnprst aei aehio pt p e"
).split(" ");

/** Of the neighbouring characters in random text about 20% are natural, and in names and words 55% or more. */
const MOST_NATURAL = 0.44;

type Kind = "digit" | "upper" | "lower" | "other";

function kindOf(char: string): Kind {
  if (char >= "a" && char <= "z") return "lower";
  if (char >= "A" && char <= "Z") return "upper";
  return char >= "0" && char <= "9" ? "digit" : "other";
}

function isNatural(first: string, second: string): boolean {
  const [from, to] = [kindOf(first), kindOf(second)];
  if (from === "digit" || to === "digit") return from === to;
  if (from === "lower" && to === "upper") return false;
  return FOLLOWERS[first.toLowerCase().charCodeAt(0) - 97]?.includes(second.toLowerCase()) ?? false;
}

/** Shannon entropy cannot tell a long identifier from a key, but which letter follows which can. */
export function looksRandom(value: string): boolean {
  const sample = value.slice(0, 256);
  let pairs = 0;
  let natural = 0;
  let ascending = 0;
  for (let index = 1; index < sample.length; index++) {
    const [first, second] = [sample.charAt(index - 1), sample.charAt(index)];
    if (kindOf(first) === "other" || kindOf(second) === "other") continue;
    pairs++;
    if (isNatural(first, second)) natural++;
    if (second.charCodeAt(0) - first.charCodeAt(0) === 1) ascending++;
  }
  const isAlphabet = ascending > pairs / 2;
  return pairs >= 10 && natural / pairs < MOST_NATURAL && !isAlphabet && new Set(sample).size >= 8;
}

const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/i;

/** Made by a machine. Hex and UUIDs count, so this is for a value whose surroundings already call it a secret. */
export function looksGenerated(value: string): boolean {
  if (value.length < 12 || !/^[\w+/=.~%:|$-]+$/.test(value)) return false;
  if (/[\da-f]{20}/i.test(value) || UUID.test(value)) return true;
  return (value.length >= 20 || /\d/.test(value)) && looksRandom(value);
}
