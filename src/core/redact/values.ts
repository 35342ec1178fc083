import { matchAt } from "./scan.ts";
import { MASK, type Span } from "./spans.ts";

/** What follows a name, a flag or a phrase that announces a secret. Its span leaves out the quotes. */
export interface Value extends Span {
  /** No more than its start, which is enough to judge it. */
  text: string;
  quoted: boolean;
}

const JUDGED_LENGTH = 256;
/** JSON inside JSON doubles the backslashes. Python and C# put a letter or a sign before a string. */
const OPENING_QUOTE = /(?:[bruf@](?=["']))?(\\{0,7}(?:"""|["'`“‘]))/y;
/** Punctuation can be part of a password, so it ends a bare value only where the next field seems to start. */
const BARE_END = /[\s"'`]|\\+["'nr]|<\/|&&|&amp;|[&;,](?=[\w.%[\]-]{1,40}(?: \w{1,20})?[=:])|\p{Cc}|$/u;

export function readValue(text: string, index: number): Value | undefined {
  const opening = matchAt(OPENING_QUOTE, text, index);
  const start = index + (opening?.[0].length ?? 0);
  const head = text.slice(start, start + JUDGED_LENGTH);
  const length = opening?.[1] ? quotedLength(head, opening[1]) : bareLength(head);
  return length > 0 ? { start, end: start + length, text: head.slice(0, length), quoted: opening !== null } : undefined;
}

/** The whole of a value that was judged by its start. */
export function extentOf(text: string, { start, end }: Value): Span {
  const rest = end - start === JUDGED_LENGTH ? matchAt(/[^\s"'`\\&;,<]*/y, text, end) : null;
  return { start, end: end + (rest?.[0].length ?? 0) };
}

function quotedLength(head: string, opening: string): number {
  const closing = opening === "“" ? "”" : opening === "‘" ? "’" : opening;
  const line = head.split("\n", 1)[0] ?? "";
  let end = line.indexOf(closing);
  while (end > 0 && line[end - 1] === "\\" && line[end - 2] !== "\\") end = line.indexOf(closing, end + 1);
  // A quote that never closes was cut short, or ends an earlier string.
  return end >= 0 ? end : /^\w/.test(line) ? bareLength(line) : 0;
}

function bareLength(head: string): number {
  let length = head.search(BARE_END);
  if (length === JUDGED_LENGTH) return length;
  const isOpened = (bracket: string) => head.lastIndexOf(bracket, length - 1) >= 0;
  for (; length > 0; length--) {
    const last = head.charAt(length - 1);
    const opener = "([{"[")]}".indexOf(last)];
    if (opener ? isOpened(opener) : !",;.:\\".includes(last) || head.endsWith("...", length)) break;
  }
  return length;
}

const REFERENCE =
  /^\\?\$(?:env:)?[A-Za-z_]\w*(?:$|[.[/:-])|^\$\d$|\$[{(]|[#{]\{|^%(?:\w+%|\(\w+\)s|[sdvq])$|^(?:env|ENC)[:([]/;
const BRACKETED = /^(?:<[^>]*>?|\[[^\]]*\]|\{[\w .[\]()'"-]*\}?|\(.*\)|__\w+__|@\w+@)$/;
const STAND_IN =
  /^[\W_]+$|\*{3}|x{5}|^x+$|\.{3}|…|•|(?:^|[-_ ])(?:your|here$|redacted|placeholder)|^(?:insert|replace)[-_ ]/i;

/** A reference to a secret, or a stand-in for one. */
export function isPlaceholder(value: string): boolean {
  return value.includes(MASK) || REFERENCE.test(value) || BRACKETED.test(value) || STAND_IN.test(value);
}

/** A path, a URL or a version: where a secret is, or a package that has one in its name. */
export function isLocation(value: string): boolean {
  return (
    /^(?:[~.]{0,2}\/[a-z._][\w.-]*(?:\/|$)|[~.]{1,2}[\\/]|[A-Z]:\\|[a-z][a-z\d+]*:\/\/|arn:|(?:npm|file|workspace):)/.test(
      value,
    ) ||
    /^[\w./@-]+\.(?:[cm]?[jt]sx?|json|ya?ml|txt|pem|key|env|py|go|rb|rs|md|html?|p12|jks)(?::\d+){0,2}$/.test(value) ||
    /^[\^~<>=v]{0,2}\d+\.(?:\d+|x)(?:$|[.\s-])/.test(value)
  );
}

/** A call, a member, a subscript, a generic type or an operator, where a bare literal could stand. */
export function isExpression(value: string): boolean {
  return /^[!&*+-]{0,2}[A-Za-z_$@][\w$]*(?:[?!]?\.[A-Za-z_$#]|::|->|!?[([<]|\?$|\+\+)|^[([{/\\|>=]|^[!&*:@][A-Za-z_$]+$/.test(
    value,
  );
}

const TECHNICAL =
  /^(?:base|sha|md|utf|aes|rsa|hs|rs|es|ed|argon|pbkdf|oauth|x|v|u?int|[iuf]|float|bytes|http|tls|ipv)-?\d+(?:$|[a-z]{0,2}$|[-_])|^\d+(?:[-+]|[a-z]{1,5}$)/i;

/** Has a digit or a sign among its letters, as a chosen password does and a word does not. */
export function looksChosen(value: string): boolean {
  return (
    value.length >= 5 &&
    /^[!-~]+$/.test(value) &&
    /[A-Za-z]/.test(value) &&
    /\d|[!@#$%^&*+~]./.test(value) &&
    !TECHNICAL.test(value)
  );
}
