import type { NameKind } from "./names.ts";
import { looksGenerated } from "./randomness.ts";
import type { Finding } from "./spans.ts";
import { extentOf, isExpression, isLocation, isPlaceholder, looksChosen, type Value } from "./values.ts";
import { isFiller, isOrdinaryWord, wordsOf } from "./vocabulary.ts";

/**
 * What a bare word means where the value stands: a `literal` in an env file, a URL or a command line, a variable in
 * `code`, and `either` on a line that could be YAML or INI as well as code.
 */
export type Syntax = "literal" | "either" | "code";

/** The finding, if a value that stands under a name of this kind is a secret. */
export function judgeValue(
  text: string,
  value: Value | undefined,
  kind: NameKind,
  syntax: Syntax,
): Finding | undefined {
  if (!value || value.text.length < 3 || isPlaceholder(value.text) || isLocation(value.text)) return undefined;
  const certainty = value.quoted ? judgeQuoted(value.text, kind) : judgeBare(value.text, kind, syntax);
  if (!certainty) return undefined;
  const isTestData = (value.quoted || syntax !== "literal") && isFiller(value.text);
  return { ...extentOf(text, value), doubtful: certainty === "doubtful" || isTestData };
}

type Certainty = "sure" | "doubtful" | undefined;

function judgeQuoted(value: string, kind: NameKind): Certainty {
  if (looksGenerated(value)) return kind === "key" && value.length < 20 ? undefined : "sure";
  if (kind === "key") return undefined;
  if (kind === "token") return value.length >= 8 && looksChosen(value) ? certaintyOfToken(value) : undefined;
  if (looksChosen(value) || /^\d{4,}$/.test(value)) return "sure";
  // What remains is words: a password, or else a label, a message or the name of a field.
  if (!/^[\p{L}\d]/u.test(value) || /^[A-Z]+(?:_[A-Z]+)+$/.test(value)) return undefined;
  const words = wordsOf(value);
  if (value.includes(" ")) return words.some(isOrdinaryWord) || /^\p{Lu}/u.test(value) ? undefined : "doubtful";
  if (words.length === 1 && isOrdinaryWord(value) && value !== "secret") return undefined;
  return /^[a-z][a-z-]{5,}!?$/.test(value) && !/pass|secret/.test(value) ? "sure" : "doubtful";
}

function judgeBare(value: string, kind: NameKind, syntax: Syntax): Certainty {
  const isCode = isExpression(value) && (syntax !== "literal" || /^[\w$.?]+(?:[([].*[)\]]|[([])?$/.test(value));
  // A token in parts, such as a JWT, has the shape of a member access.
  if (looksGenerated(value) && (!isCode || /\d[A-Za-z]+\d/.test(value))) {
    return kind === "key" && value.length < 20 ? undefined : "sure";
  }
  if (kind === "key" || isCode || (isOrdinaryWord(value) && (value !== "secret" || syntax !== "literal")))
    return undefined;
  if (syntax !== "literal" && namesVariable(value)) return undefined;
  if (kind === "token") {
    if (value.length < 8 || syntax === "code") return undefined;
    return syntax === "literal" && /^[\w+/=.!@#-]+$/.test(value)
      ? "sure"
      : looksChosen(value)
        ? certaintyOfToken(value)
        : undefined;
  }
  if (looksChosen(value) || /^\d{4,}$/.test(value))
    return syntax === "code" && /^\w+$/.test(value) ? "doubtful" : "sure";
  if (syntax === "code" || !/^\p{L}[\p{L}\d_!-]{3,}$/u.test(value)) return undefined;
  return syntax === "literal" ? "sure" : "doubtful";
}

function certaintyOfToken(value: string): Certainty {
  return value.length >= 12 ? "sure" : "doubtful";
}

/** Such as `hashedPassword`, `user_token`, `SecretStr` or `API_KEY`. */
function namesVariable(value: string): boolean {
  return /^[A-Za-z_$]+\d?$/.test(value) && (/[a-z][A-Z]|_/.test(value) || isOrdinaryWord(value.replace(/\d$/, "")));
}
