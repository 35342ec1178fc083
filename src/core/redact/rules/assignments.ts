import type { Mention } from "../names.ts";
import { before, endOf, matchAt } from "../scan.ts";
import type { Finding } from "../spans.ts";
import { readValue, type Value } from "../values.ts";
import { judgeValue, type Syntax } from "../verdict.ts";

/** The end of a quoted or bold name, then `=`, `:`, `:=`, `=>` or a type annotation with its `=`. */
const OPERATOR =
  /(?:\\{0,7}["'`]\]?|\*\*)?([ \t]{0,40})(:[ \t]?[\w&][\w<>[\]|?.' ]{0,30} =|[:?]=|=>|={1,3}|:(?!:))(?:\*\*(?= ))?([ \t]{0,40})(?:\r?\n[ \t]{1,40}(?=["']))?/y;
/** A `name` and a `value` field in JSON, YAML or XML, or an XML element. */
const PAIRED_VALUE = /\\?["']?,?\s{1,40}\\?["']?value\\?["']?[ \t]?[:=][ \t]?|>(?=[^<\s]{1,200}<\/)/iy;
/** A setter's argument, the argument after a quoted name, or the fallback for a missing variable. */
const ARGUMENT = /(?:\(|["'], ?|(?:["'][\])])? (?:\|\||\?\?|or) )(?=["'])/y;
/** The default in `${NAME:-value}`. */
const SHELL_DEFAULT = /:-(?=[^}\s]{1,200}\})/y;

/** The secret that is assigned to a name, or given to a flag. */
export function assignedValue(text: string, mention: Mention): Finding | undefined {
  const { name, kind, start, end } = mention;
  const valueAfter = (match: RegExpExecArray) => readValue(text, endOf(match));

  const fallback = text[start - 1] === "{" && matchAt(SHELL_DEFAULT, text, end);
  if (fallback) return judgeValue(text, valueAfter(fallback), kind, "literal");
  const operator = matchAt(OPERATOR, text, end);
  if (operator) return operand(text, mention, operator);
  const paired = matchAt(PAIRED_VALUE, text, end);
  if (paired) return judgeValue(text, valueAfter(paired), kind, "literal");
  const argument = matchAt(ARGUMENT, text, end);
  if (argument)
    return setsValue(text, mention, argument[0]) ? judgeValue(text, valueAfter(argument), kind, "code") : undefined;

  const lead = before(text, start, 60);
  const takesOperand =
    /^--?[a-z]/.test(name) ||
    /(?:\bENV|\bsetx?|\bsetenv|\blogin \S+|\bconfig(?: --\w+)?) (?:\S*[:.])?$/.test(lead) ||
    /^(?:requirepass|masterauth)$/.test(name);
  const space = takesOperand && !/^--(?:no|with|ask|show)-|-stdin$/.test(name) && matchAt(/ (?![-|<>&])/y, text, end);
  const value = space ? valueAfter(space) : undefined;
  // Help texts write an operand's name in capitals, and sentences go on after "set password".
  if (!value || /^[A-Z_]+$/.test(value.text)) return undefined;
  return judgeValue(text, value, kind, /^[a-z]+$/.test(name) && !endsLine(text, value) ? "code" : "either");
}

function operand(text: string, mention: Mention, operator: RegExpExecArray): Finding | undefined {
  const [, spaceBefore, sign = "", spaceAfter] = operator;
  const value = readValue(text, endOf(operator));
  if (!value) return undefined;
  const isTernary = sign === ":" && spaceBefore !== "" && /\? ?["'`]?[\w. ]*$/.test(before(text, mention.start, 40));
  if (isTernary || (sign.startsWith("==") && !value.quoted)) return undefined;
  // Test runners print "PASS: name".
  if (/^pass$/i.test(mention.name) && sign === ":" && mention.name !== "pass" && !value.quoted) return undefined;
  const isVariable = /^[A-Z][A-Z\d_]*$/.test(mention.name);
  // A plain `key` is often a commit id or a UUID.
  if (/^key$/i.test(mention.name) && mention.kind === "key" && /^[^A-Z]*(?:[\da-f]{40}|-[\da-f]{12})/.test(value.text))
    return undefined;
  const syntax = syntaxOf(text, mention, value, sign === "=" && !spaceBefore && !spaceAfter);
  const finding = judgeValue(text, value, mention.kind, syntax);
  return finding && isVariable && syntax === "literal" && mention.kind === "password"
    ? { ...finding, doubtful: false }
    : finding;
}

function syntaxOf(text: string, { name, start }: Mention, value: Value, isTight: boolean): Syntax {
  const lead = before(text, start, 80);
  if (isTight) {
    // Keyword arguments are written without spaces too, and so is minified code.
    const isArgument = /^[,)]/.test(text.slice(value.end, value.end + 1)) || /(?:[(,{]\s*|this\.|self\.)$/.test(lead);
    return isArgument && !/^[A-Z\d_]+$/.test(name) ? "code" : "literal";
  }
  const startsLine = /(?:^|\n|\\n)[-+*#> \t]*[\w.]*$/.test(lead);
  return startsLine && endsLine(text, value) ? "either" : "code";
}

function endsLine(text: string, value: Value): boolean {
  return matchAt(/[ \t]{0,40}(?:$|#|\\n|\r?\n(?!\s{0,80}[})]))/y, text, value.end) !== null;
}

function setsValue(text: string, { name, start }: Mention, opening: string): boolean {
  if (opening === "(") return /^(?:set|with)[A-Z_]|^password$/.test(name);
  if (!opening.includes(",")) return true;
  return /(?:define|setenv|put|set|setProperty|setdefault|getenv|environ\.get|fetch|env|Header)\( ?["'][\w.]*$/i.test(
    before(text, start, 60),
  );
}
