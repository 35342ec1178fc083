import { looksGenerated } from "../randomness.ts";
import { before, endOf, matchAt, scan } from "../scan.ts";
import type { Finding } from "../spans.ts";
import { isPlaceholder } from "../values.ts";
import { isFiller } from "../vocabulary.ts";

/** People leave `@`, `/` and `#` in a password unescaped, so it runs to the last `@` before the host. */
const USER_INFO = /([^\s:/?#"'`<>[\\]{0,200})(?::([^\s@"'`]{1,256}(?:@[^\s@/"'`,]{0,64}){0,3}))?@(?=[\w[${(<%/-])/y;

export function findUrlCredentials(text: string): Finding[] {
  return scan(text, /:(?:\/\/|\\\/\\\/)/g, (scheme) => {
    const [whole = "", user = "", password] = matchAt(USER_INFO, text, endOf(scheme)) ?? [];
    const start = endOf(scheme);
    const findings: Finding[] = [];
    if (user.length >= 20 && looksGenerated(user) && !user.includes("@") && (!password || password.startsWith("x"))) {
      return { start, end: start + user.length };
    }
    if (!password || isPlaceholder(password) || /^(?:pass(?:word|wd)?|pwd?|token|x-oauth-basic)$/i.test(password))
      return findings;
    // A port or an scp-style path, and an `@` further on.
    if (/^\d{1,5}[/?#,)\\]|:\/\//.test(password) || (user.includes("@") && password.includes("/"))) return findings;
    const doubtful = password === user || password.length < 4 || (/^[a-z]+\d*$/.test(password) && isFiller(password));
    return { start: start + user.length + 1, end: start + whole.length - 1, doubtful };
  });
}

/** Webhooks and signed links are their own password. */
const CAPABILITY =
  /(?:hooks\.slack\.com\/(?:services|workflows|triggers)\/(?:[A-Z\d]{1,20}\/){1,3}|discord(?:app)?\.com\/api\/webhooks\/\d{1,25}\/|\/IncomingWebhook\/|\.(?:infura\.io|alchemy\.com)\/v\d\/|[?&;](?:sig|(?:X-(?:Amz|Goog)-)?[Ss]ignature|code)=)([\w%+/=-]{16,})/g;

export function findCapabilityUrls(text: string): Finding[] {
  return scan(text, CAPABILITY, (match) => {
    const secret = match[1] ?? "";
    const isSecret = match[0].includes("=") ? looksGenerated(secret) : !isPlaceholder(secret);
    return isSecret ? { start: endOf(match) - secret.length, end: endOf(match) } : undefined;
  });
}

/** Go's `user:password@tcp(host)` and Oracle's `thin:user/password@host`. */
export function findDriverPasswords(text: string): Finding[] {
  return scan(text, /@(?:tcp|unix)\(|:thin:\w{1,60}\/([^\s@]{1,100})(?=@)/g, (match) => {
    const end = match[1] ? endOf(match) : match.index;
    const password = match[1] ?? /\w:([^\s:"'`]+)$/.exec(before(text, end, 100))?.[1];
    if (!password || isPlaceholder(password) || /^pass(?:word)?$/.test(password)) return undefined;
    return { start: end - password.length, end, doubtful: isFiller(password) };
  });
}
