import { judgeValue, type Syntax } from "../classify.ts";
import { kindOfName, type Mention, NAME_CUE } from "../names.ts";
import { looksGenerated } from "../randomness.ts";
import { before, endOf, type Finding, matchAt, scan } from "../scan.ts";
import { isCodeSpan, isTemplateValue, looksChosen } from "../shapes.ts";
import { endsLine, readValue, type Value } from "../values.ts";
import { spokenValue } from "./prose.ts";

/** The end of a quoted, bold or coloured name. */
const NAME_END = /\\{0,7}["'`]\]?|\*\*|\p{Cc}\[[\d;]{0,9}m|/uy;
/** `=`, `:`, `:=`, `=>`, a comparison, or a type with its `=`. The value may follow on the next line. */
const OPERATOR =
  /([ \t]{0,40})(:[ \t]?[\w&][\w<>[\]|?.' ]{0,30} =|string =|[:?]=|=>|={1,3}|%3[Dd]|:(?!:))(?:\*\*(?= ))?([ \t]{0,40})(?:[|>]-?\r?\n[ \t]{1,40}|\r?\n[ \t]{1,40}(?=["']))?/y;
/** A `value` field beside the name in JSON, YAML or XML, an XML element, or the default of a Terraform variable. */
const PAIRED_VALUE =
  /\\?["']?,?\s{1,40}\\?["']?value\\?["']?[ \t]?[:=][ \t]?|>(?=[^<\s]{1,200}<\/)|" \{[^{}]{0,200}?\bdefault {1,20}= /iy;
/** A setter's argument, the argument after a quoted name, or the fallback for a missing variable. */
const ARGUMENT = /(?:\(|["'], ?|(?:["'][\])])? (?:\|\||\?\?|or) )(?=["'])/y;
/** The default in `${NAME:-value}`. */
const SHELL_DEFAULT = /:-(?=[^}\s]{1,200}\})/y;

const NAME_ENDING = new RegExp(`(?:${NAME_CUE})[\\w-]{0,60}`, "gi");

const IN_PASSING = /$|[.,](?:$|\s)|(?: [a-z]{1,14}){9} |(?: [a-z]{1,14}){2,6}[.,](?:$|\s)/y;

/** The secret that is assigned to a name, or given to a flag. */
function assignedValue(text: string, mention: Mention): Finding | undefined {
  const { kind, start, end } = mention;
  const judgeAfter = (match: RegExpExecArray, syntax: Syntax) =>
    judgeValue(text, readValue(text, endOf(match)), kind, syntax);

  const fallback = text[start - 1] === "{" && matchAt(SHELL_DEFAULT, text, end);
  if (fallback) return judgeAfter(fallback, "literal");
  const operator = matchAt(OPERATOR, text, end + (matchAt(NAME_END, text, end)?.[0].length ?? 0));
  if (operator) return operand(text, mention, operator);
  const paired = matchAt(PAIRED_VALUE, text, end);
  if (paired) return judgeAfter(paired, "either");
  const argument = matchAt(ARGUMENT, text, end);
  if (argument) return setsValue(text, mention, argument[0]) ? judgeAfter(argument, "code") : undefined;
  return nextWord(text, mention);
}

function operand(text: string, mention: Mention, operator: RegExpExecArray): Finding | undefined {
  const [, spaceBefore, sign = "", spaceAfter] = operator;
  const { name, kind } = mention;
  const value = readValue(text, endOf(operator));
  const lead = before(text, mention.start, 80);
  if (!value || (sign.startsWith("==") && !value.quoted) || /\barn:\S*$/.test(lead)) return undefined;
  // The two branches of `a ? "password" : "text"`.
  if (sign === ":" && spaceBefore && /\? ?["'`]?[\w. ]*$/.test(lead)) return undefined;
  if (/^(?:pass[:=]|pwd:)$/i.test(name + sign) && spaceAfter && !meansPassword(text, lead, name, value))
    return undefined;
  if (sign === ":" && text[value.start - 1] === "`" && isCodeSpan(value.text)) return undefined;
  // A plain `key` often holds a commit id or a UUID, and a `token` the address of a contract.
  if (/^key$/i.test(name) && kind === "key" && /[\da-f]{40}|-[\da-f]{12}/.test(value.text)) return undefined;
  if (kind === "token" && /^0x[\da-f]{40}$/i.test(value.text)) return undefined;

  const isVariable = /^[A-Z][A-Z\d_]*$/.test(name);
  const isTight = !spaceBefore && !spaceAfter;
  const syntax =
    isTight && sign !== ":" ? syntaxOfTight(text, lead, value, isVariable) : syntaxOfSpaced(text, lead, value);
  // In an env file any key that is more than a word is taken for a secret.
  const isEnvKey = kind === "key" && isVariable && syntax === "literal" && looksChosen(value.text);
  const finding = judgeValue(text, value, isEnvKey ? "token" : kind, syntax);
  if (!finding) return undefined;
  if (isVariable && syntax === "literal" && kind === "password") {
    return { ...finding, doubtful: isTemplateValue(value.text) };
  }
  // A lock file lists a package such as FirebaseAuth with its checksum.
  if (/.auth$/i.test(name) && !isVariable && sign === ":" && !value.quoted && /^[\da-f]{40}$/.test(value.text)) {
    return { ...finding, doubtful: true };
  }
  // Minified code and binary data are full of `name:value`.
  const isNoise = isTight && sign === ":" && !value.quoted;
  return (isNoise || isEnvKey) && !looksGenerated(value.text) ? { ...finding, doubtful: true } : finding;
}

const USER_NEARBY = /\b(?:user(?:name)?|login|uid|e?mail|account)["'*]{0,2} ?[:=]/i;
const PASS_IN_SENTENCE =
  /\b(?:(?:test|check|spec|suite|case|build|job)s?|lint|ci|all|both|now|still|also|they|should|must|will|to|not|first|second|third|next|last|final|one|this|that)\*{0,2} \*{0,2}$/i;

/** Tests pass, compilers make passes and `pwd` is a folder, so these names need a user beside them or a telling value. */
function meansPassword(text: string, lead: string, name: string, value: Value): boolean {
  if (/^\d{1,3}$|^Test[A-Z_]/.test(value.text)) return false;
  if (USER_NEARBY.test(lead)) return true;
  if (PASS_IN_SENTENCE.test(lead)) return false;
  return (
    (looksChosen(value.text) || looksGenerated(value.text)) &&
    (value.quoted || (name !== "PASS" && endsLine(text, value)))
  );
}

/** Keyword arguments are written without spaces too, and so is minified code. */
function syntaxOfTight(text: string, lead: string, value: Value, isVariable: boolean): Syntax {
  const isArgument = /[,)]/.test(text.charAt(value.end)) || /(?:[(,{]\s*|(?:\bthis|\bself|\b\w|\))\.)$/.test(lead);
  const isInQuery = /[^?&][?&]$/.test(lead);
  return isArgument && !isVariable && !isInQuery ? "code" : "literal";
}

function syntaxOfSpaced(text: string, lead: string, value: Value): Syntax {
  const startsLine = /(?:^|\n|\\n)[-+*#> \t]*[\w.]*$/.test(lead) && endsLine(text, value);
  const isHeader = /(?:-H|--header) ["']$/.test(lead);
  return startsLine || isHeader ? "either" : "code";
}

function setsValue(text: string, { name, start }: Mention, opening: string): boolean {
  if (opening === "(") return /^(?:set|with)[A-Z_]|^password$/.test(name);
  if (!opening.includes(",")) return true;
  if (name.startsWith("--")) return /^["'], ?["']\w/.test(text.slice(start + name.length, start + name.length + 6));
  return /(?:define|env|put|set|setProperty|setdefault|environ\.get|fetch|Header)\( ?["'][\w.]*$/i.test(
    before(text, start, 60),
  );
}

const TAKES_NAME_AND_VALUE = /(?:\bENV|#define|\bsetx?|\bsetenv|\blogin \S+|\bconfig(?: --\w+)?) (?:\S*[:.])?$/;

const FLAG_IN_SENTENCE = /\b(?:the|a|use|using|pass|with|without|via|and|or|if|when) $/i;

/** The operand of a flag, or the value in a syntax that needs only a space. */
function nextWord(text: string, { name, kind, start, end }: Mention): Finding | undefined {
  const isFlag = /^--?[a-z]/.test(name) && !/^--(?:no|with|ask|show)-|-stdin$/.test(name);
  const takesOperand =
    isFlag || /^(?:requirepass|masterauth)$/.test(name) || TAKES_NAME_AND_VALUE.test(before(text, start, 60));
  const space = takesOperand && matchAt(/ {1,2}(?![-|<>& ])/y, text, end);
  const value = space ? readValue(text, endOf(space)) : undefined;
  // Help texts write an operand's name in capitals, and `--secret id=…` only refers to one.
  if (!value || /^[A-Z_]+$|^[a-z]+=[^=]/.test(value.text)) return undefined;
  // A sentence goes on after "set password" or "with --password".
  const inSentence = isFlag
    ? FLAG_IN_SENTENCE.test(before(text, start, 12))
    : /^[a-z]+$/.test(name) && !endsLine(text, value);
  return judgeValue(text, value, kind, inSentence ? "code" : "either");
}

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
