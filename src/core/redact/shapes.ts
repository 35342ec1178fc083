import { looksRandom } from "./randomness.ts";
import { MASK } from "./spans.ts";

// What a value looks like, whatever stands around it. Callers pass a few hundred characters at most.

const PLACEHOLDERS = [
  // $NAME, ${…}, $(…), {{…}}, #{…}, %NAME% and format strings
  /^\\?\$(?![a-z]+\d\d)(?:env:)?[A-Za-z_]\w*(?:$|[.[/:-])|^\$\d$|\$[{(]|[#{]\{|^%(?:\w+%$|\(\w+\)s|[sdvq]\b)|^(?:env|ENC)[:([]/,
  /^(?:<[^>]*>?|\[[^\]]*\]|\{[\w .[\]()'"!-]*\}?|\(.*\)|__\w+__|@\w+@)$/,
  /^[ -/:-@[-`{-~]+$|\*{3}|x{5}|^x+$|\.{3}$|…|•|(?:^|[-_ ])(?:your|here$|redacted|placeholder)|^(?:insert|replace)[-_ ]/i,
];

/** A reference to a secret, or a stand-in for one. */
export function isPlaceholder(value: string): boolean {
  // The start of a real secret is one still, though its end was cut off.
  const shown = value.length > 20 ? value.replace(/(?:\.{3}|…)$/, "") : value;
  return value.includes(MASK) || PLACEHOLDERS.some((pattern) => pattern.test(shown));
}

const LOCATIONS = [
  /^(?:[~.]{1,2}[\\/]|[A-Z]:\\|[a-z][a-z\d+]*:\/\/|arn:|(?:npm|file|workspace):|\/[a-z]{3,}\/)/,
  /^[\w./@-]+\.(?:[cm]?[jt]sx?|json|ya?ml|txt|pem|key|env|py|go|rb|rs|md|html?|p12|jks)(?::\d+){0,2}$/,
  /^[\^~<>=v]{0,2}\d+\.(?:\d+|x)(?:$|[.\s-])/,
];

/** A path, a URL or a version: where a secret is, or a package that has one in its name. */
export function isLocation(value: string): boolean {
  return LOCATIONS.some((pattern) => pattern.test(value)) || (/^\/[\w./-]+$/.test(value) && !looksRandom(value));
}

/** A call, a member, a subscript, a generic type or an operator, where a bare literal could stand. */
export function isExpression(value: string): boolean {
  return /^[!&*+-]{0,2}[A-Za-z_$@][\w$]*(?:[?!&]?\.[A-Za-z_$#]|::|->|!?[([{<]|\?|\+\+|\|\|)|^[([{/\\|>=]|^[!&*:@][A-Za-z_$]+$|^![01]\b|^[\w$]+[,;][\w$]+[.({]/.test(
    value,
  );
}

const TECHNICAL =
  /^(?:base|sha|md|utf|aes|rsa|hs|rs|es|ed|argon|pbkdf|oauth|x|v|u?int|[iuf]|float|bytes|http|tls|ipv)-?\d+(?:[a-z]{0,2}$|[-_])|^\d+(?:[-+]|[a-z]{1,5}$)|^1password$/i;

/** Has a digit or a sign among its letters, as a chosen password does and a word does not. */
export function looksChosen(value: string): boolean {
  const isMixed = /[A-Za-z]/.test(value) && /\d|[!@#$%^&*+~]./.test(value);
  return value.length >= 5 && isMixed && /^[!-~]+$/.test(value) && !TECHNICAL.test(value);
}
