import { Random } from "./random.ts";

const NOUNS =
  `account basket batch buffer cache cart client config coupon cursor discount entry event handler index invoice
  ledger limit order parser payment price queue receipt refund report request router schema session stock token`.split(
    /\s+/,
  );
const VERBS = "add apply build check close count fetch load merge parse read retry round save split update".split(" ");
const JOINTS = ["before the", "for each", "from the", "so that the", "when the", "with a new", "and its", "in the"];
const POOL_LINES = 60_000;

export const noun = (random: Random): string => random.pick(NOUNS);
const capital = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

export function identifier(random: Random): string {
  return `${random.pick(VERBS)}${capital(noun(random))}${capital(noun(random))}`;
}

/** One of about 500 files. */
export function sourcePath(random: Random): string {
  return `src/${noun(random)}/${random.pick(VERBS)}.ts`;
}

export function sentence(random: Random): string {
  const subject = random.chance(30) ? `\`${identifier(random)}\`` : `the ${noun(random)}`;
  return `${capital(random.pick(VERBS))} ${subject} ${random.pick(JOINTS)} ${noun(random)} ${noun(random)}.`;
}

export function prose(random: Random, meanLength: number): string {
  const length = random.size(meanLength);
  let text = sentence(random);
  while (text.length < length - 25) text += `${random.pick([" ", " ", " ", "\n\n", "\n- "])}${sentence(random)}`;
  return text;
}

function codeLine(random: Random): string {
  const [name, value] = [identifier(random), noun(random)];
  return random.pick([
    `export function ${name}(${value}: ${capital(value)}): void {`,
    `\tconst ${value} = await ${name}({ id: "${noun(random)}", limit: ${random.below(500)} });`,
    `\tif (!${value}) throw new Error("cannot ${random.pick(VERBS)} the ${value}");`,
    `\treturn ${name}(${value});`,
    `\t// ${sentence(random)}`,
    "\t}",
    "}",
    "",
  ]);
}

// Gigabytes of source text are cut from one pool, because composing each line anew would take minutes.
const poolRandom = new Random(1);
const pool = Array.from({ length: POOL_LINES }, () => codeLine(poolRandom)).join("\n");

export function code(random: Random, meanLength: number): string {
  const start = random.below(pool.length / 2);
  return pool.slice(start, start + random.size(meanLength));
}
