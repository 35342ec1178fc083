import { before, endOf, scan } from "../scan.ts";
import type { Finding } from "../spans.ts";
import { readValue, type Value } from "../values.ts";
import { judgeValue } from "../verdict.ts";

/** A short flag means a password only to some programs. `pair` takes `user:password`. */
const FLAGS: { programs: RegExp; flag: RegExp; pair?: true }[] = [
  // With a space after it, MySQL's -p prompts, and the next word is the database.
  { programs: /\b(?:mysql(?:dump|admin|import|sh)?|mariadb(?:-dump)?|7za?|(?:un)?rar) /, flag: /^-p$/ },
  { programs: /\bsshpass $/, flag: /^-p ?$/ },
  { programs: /\b(?:login|mongo(?:sh|dump|restore|export|import)?|cqlsh|cypher-shell|smbmap) /, flag: /^-p $/ },
  { programs: /\b(?:sqlcmd|bcp|isql|mosquitto_[ps]ub|ipmitool|zip|unzip) /, flag: /^-P ?$/ },
  { programs: /\b(?:redis|valkey)-cli /, flag: /^-a $/ },
  { programs: /\bldap[a-z]+ /, flag: /^-w $/ },
  { programs: /\bssh-keygen /, flag: /^-[NP] $/ },
  { programs: /\bgh secret set /, flag: /^(?:-b|--body)[ =]$/ },
  { programs: /\bcurl(?:\.exe)? /, flag: /^(?:-[uU] ?|--(?:proxy-)?user[ =])$/, pair: true },
  { programs: /\b(?:https?|xh) /, flag: /^(?:-a|--auth)[ =]$/, pair: true },
];

export function findFlagPasswords(text: string): Finding[] {
  return scan(text, /(?<=\s)(?:--(?:user|proxy-user|auth|body)[ =]|-[abpuwNPU] ?|-[sSfLkiv]{1,4}u )/g, (match) => {
    const flag = match[0].replace(/^-[sSfLkiv]+u/, "-u");
    const command =
      before(text, match.index, 400)
        .split(/(?<!\\)\n|&&|; | \| /)
        .at(-1) ?? "";
    const entry = FLAGS.find((one) => one.flag.test(flag) && one.programs.test(command));
    const value = entry && readValue(text, endOf(match));
    if (!value || /^-|^\d+:\d+$/.test(value.text)) return undefined;
    return judgeValue(text, entry.pair ? passwordOfPair(value) : value, "password", "literal");
  });
}

/** In `key:` the user name is the secret. */
function passwordOfPair(value: Value): Value | undefined {
  const colon = value.text.indexOf(":");
  if (colon < 0) return undefined;
  if (colon === value.text.length - 1) return { ...value, end: value.end - 1, text: value.text.slice(0, -1) };
  return { ...value, start: value.start + colon + 1, text: value.text.slice(colon + 1) };
}

/** Phrases whose next value is a password. */
const PHRASE = new RegExp(
  [
    "\\b(?:echo|printf)(?: -n| '%s')? (?=[^|\\n]{1,200}\\|[^|\\n]{0,200}(?:--password-stdin|--with-token|sudo -S|chpasswd|secret (?:set|put)))",
    "\\b(?:IDENTIFIED|identified) (?:(?:WITH|with) \\w{1,40} )?(?:BY |by (?=')) ?",
    "(?:\\bauth ?= ?|BasicAuth|basic_auth|NetworkCredential|\\.login)\\( ?[\"'][^\"'\\n]{1,80}[\"'], ?(?=[\"'])",
    "\\bhtpasswd -[a-zA-Z]{0,3}b[a-zA-Z]{0,3} \\S{1,200} \\S{1,80} ",
  ].join("|"),
  "g",
);

export function findPhrasePasswords(text: string): Finding[] {
  return scan(text, PHRASE, (match) => judgeValue(text, readValue(text, endOf(match)), "password", "literal"));
}

/** A hash can be cracked at leisure, but seed data is full of them. */
export function findPasswordHashes(text: string): Finding[] {
  const pattern = /\$(?:2[abxy]\$\d\d|argon2i?d?\$[\w=,$]{1,40}|apr1|[156y])\$[\w./+$=]{22,}/g;
  return scan(text, pattern, (match) => ({ start: match.index, end: endOf(match), doubtful: true }));
}
