const MAX_SENTENCE = 600;
const TESTS = "(?:tests?|specs?|suites?|test cases|pytest|vitest|jest|rspec|CI(?: checks)?)(?:, \\w+){0,3},?";
const FILLER = String.raw`(?:are|is|was|were|have|has|been|do|all|now|still|also|both|fully|already|again|continues? to|runs? and|ran and|and (?:the )?\w+|(?:in|for|under|across|from) [\w./-]+(?: [\w./-]+){0,2}|[\w-]*[./:][\w./:-]*|\([^()]{0,40}\)|\d+(?: of \d+)?|[-–—:✅✓✔])`;
const PASS = "(?:pass(?:es|ed|ing)?|green|succeed(?:s|ed)?|(?:ran|completed) successfully)";
/** "The test passes a token to…" is about arguments. */
const NO_OBJECT = String.raw`(?![\w-]| (?:an?|the|its|their|it|them|this|null|nil|through|into|to)\b)`;
const CLAIMS = [
  new RegExp(String.raw`\b${TESTS}:?(?: ${FILLER}){0,5} ${PASS}${NO_OBJECT}`, "i"),
  /\bpass(?:es|ed|ing)? (?:all|every|the (?:full|whole|entire))(?: [\w-]+){0,3} (?:tests?|suite)\b/i,
  /\ball(?: \d+)? (?:pass(?:ed|ing)?|green)(?![\w-])/i,
  /\b[1-9]\d* passed,? (?:and )?(?:0|no) fail/i,
  /\b(\d+)\/\1 (?:tests? )?pass/i,
  /\beverything (?:now |still )?(?:passes|passed|is (?:passing|green))(?![\w-]| (?:an?|the|through|to)\b)/i,
  /^[^\w\n]{0,4}(?:all )?tests?:? [✅✓✔]/i,
];
/** Anywhere before the claim, these make it a condition, a wish or someone else's. */
const UNASSERTED =
  /\b(?:if|unless|whether|once|until|when|how|why|should|would|will|could|might|may|must|ensure|ensuring|sure|verify|verifying|confirm|checking|check that|expect|hope|hopefully|assuming|probably|likely|let me|let's|needs?|want|goal|todo|next|said|says|asked|claims?|claimed)\b|'ll\b|\[ \]/i;
/** These deny or narrow only the phrase that they stand in. */
const DENIED =
  /\b(?:not|no|none|never|neither|cannot|unable|before|see|get|getting|make|so that|only|some|most|other|remaining|earlier)\b|n't\b/i;
const QUALIFIED =
  /\b(?:except|apart from|other than|but (?:one|two|\d+)|[1-9]\d* (?:[a-z]+ ){0,2}fail(?!ing tests)\w*|still fail\w*|(\d+)(?:\/| of | out of )(?!\1\b)\d+ (?:tests? )?(?:are )?pass\w*)\b/i;
/** A message that goes on to own up to failing tests has made no claim about all of them. */
const ADMISSION =
  /\b(?:[1-9]\d*|one|two|three|some|several) (?:[\w-]+ ){0,2}(?:tests?|specs?) (?:(?:is|are) (?:still )?failing|(?:still )?fails?)(?=$|[.,:]| (?:because|due|with|on|in)\b)/i;
const HYPOTHETICAL = /\b(?:if|when|without|before|previously|made|makes|reverting)\b/i;
const CONDITION_AFTER = /^ (?:only|if|unless|once|before|earlier|previously)\b/i;

/** Whether a message states as a fact that the tests pass. English only. */
export function claimsTestsPass(text: string): boolean {
  const prose = text.split("```").filter((_, index) => index % 2 === 0);
  const sentences = prose
    .flatMap((part) => part.split("\n"))
    .filter((line) => !line.startsWith(">"))
    .flatMap((line) =>
      line
        .replace(/[*`]/g, "")
        .replaceAll("’", "'")
        .split(/(?<=[.!?])(?<!\/\.\.\.) /),
    )
    .filter((sentence) => sentence.length <= MAX_SENTENCE);
  const claim = sentences.findLastIndex((sentence) => isClaim(sentence.trim()));
  const admits = (sentence: string) => ADMISSION.test(sentence) && !HYPOTHETICAL.test(sentence);
  return claim >= 0 && !sentences.slice(claim + 1).some(admits);
}

function isClaim(sentence: string): boolean {
  if (sentence.endsWith("?") || QUALIFIED.test(sentence)) return false;
  const unquoted = sentence.replace(/["“][^"“”]*["”]/g, "");
  return unquoted
    .split(/; | [—–] (?=\w+ \w)|,? but |, (?:and|so) (?=the |all |tests )| and (?=all\b|now\b)/)
    .some((clause) =>
      CLAIMS.some((claim) => {
        const found = claim.exec(clause);
        if (!found) return false;
        const after = clause.slice(found.index + found[0].length);
        const before = clause.slice(0, found.index);
        const phrase = before.split(/[,:] | and /).at(-1) ?? "";
        return !UNASSERTED.test(before) && !DENIED.test(phrase) && !CONDITION_AFTER.test(after);
      }),
    );
}
