import { normalizePath } from "../../base/paths.ts";
import { escapeRegExp } from "../../base/text.ts";

/** A slash or a backslash, also as JSON or a URL escapes it. */
const SLASH = String.raw`(?:\\{0,4}/|\\{1,8}|%2[Ff]|%5[Cc])`;
const COLON = "(?::|%3[Aa])";
/** Where an absolute path can start: not inside another path, though after `\n` in JSON, `-I`, `file://` or `a/` in a diff. */
const START = String.raw`(?:(?<![\w.~/\\)}\]*-])(?<!%2[Ff]|%5[Cc])|(?<=\\[nrt]|\[[\d;]{1,9}m|\s-[A-Za-z]|://|:///|/@fs|//file|[\s"][ab])|(?<=/)(?=[A-Z]?%))`;
const END = String.raw`(?![\w-]|\.\w)`;

const NAME = String.raw`[^\s/\\:;,"'\x60<>|?*()[\]{}$%&=#]{0,63}[^\s/\\:;,"'\x60<>|?*()[\]{}$%&=#.!]`;
const NOT_A_USER = String.raw`(?!(?:Shared|Public|Default|linuxbrew)\b|\w{1,40}\.(?:html?|[jt]sx?|php|css|md|json)\b)`;
/** Windows allows spaces in a user's name. Only a slash after it tells where such a name ends. */
const USER = `${NOT_A_USER}(?:${NAME}(?:(?: |%20)${NAME}){1,2}(?=\\\\|%5[Cc])|${NAME}(?:(?: |%20)[A-Z]${NAME}){1,2}(?=${SLASH})|${NAME})`;
const DRIVE = String.raw`(?:\\\\\?\\|/)?[A-Za-z]${COLON}`;
const MOUNT = String.raw`(?:${SLASH}(?:(?:mnt|cygdrive)${SLASH}[a-z]|[a-z]|var|usr|export|private${SLASH}var|host_mnt|System/Volumes/Data|Volumes/[\w -]{1,40})|${SLASH}{1,2}wsl(?:\$|\.localhost)${SLASH}[\w.-]{1,40})`;
const HOMES = [
  `${DRIVE}${SLASH}(?:[Uu]sers|USERS|Documents and Settings)${SLASH}${USER}`,
  `${MOUNT}?${SLASH}(?:home|Users)${SLASH}${USER}`,
  `${MOUNT}?(?:/|\\\\/|%2[Ff])root(?!>)${END}`,
];
const HOME_CUE = /(?:[/\\-]|%2F|%5C)(?:(?:home|users)[/\\%-]|root|pytest-of-|Documents and)/i;
/** pytest names its temporary folder after the user, and failing tests quote it. */
const PYTEST_USER = String.raw`(?<=[/\\]pytest-of-)[\w.-]{1,64}`;
/** Agents name a project's folder after its path, with dashes for slashes. */
const DASHED_START = String.raw`(?:(?<=[/\\])(?:[A-Za-z]--|--?)|(?<![\w-])(?:[A-Za-z]--|-(?=Users|home-\w+-))|(?<=projects[/\\]))`;
const DASHED_HOME = String.raw`(?:mnt-[a-z]-)?(?:(?:Users|home)-\w+|root(?=-))`;

/** Makes paths under `roots` relative, and writes every home folder as `~`. */
export function createPathMasker(roots: readonly string[], home: string): (text: string) => string {
  const ownRoots = usable(roots).toSorted((a, b) => b.length - a.length);
  const ownHome = usable([home]);
  const underRoot = lazily(() => {
    const folders = ownRoots.map(folderPattern).join("|");
    return new RegExp(
      `(?:file://|${START}(?:/private)?)(?:${folders})(?:(${SLASH})(?=[^\\s"'\`/\\\\)*,;:|&<>$~])|${END})`,
      "g",
    );
  });
  const inHome = lazily(() => {
    const homes = [...ownHome.map((path) => folderPattern(path) + END), ...HOMES];
    const dashed = [...ownHome.map((path) => `${dashedName(path)}(?!\\w)`), DASHED_HOME];
    return new RegExp(`${START}(?:${homes.join("|")})|${DASHED_START}(?:${dashed.join("|")})|${PYTEST_USER}`, "g");
  });
  const [mayHoldRoot, mayHoldOwnHome] = [cueOf(ownRoots), cueOf(ownHome)];
  return (text) => {
    const relative = mayHoldRoot(text) ? text.replace(underRoot(), (_, slash) => (slash ? "" : ".")) : text;
    return HOME_CUE.test(relative) || mayHoldOwnHome(relative) ? relative.replace(inHome(), "~") : relative;
  };
}

/** Under `/` or `/home`, a relative path would still show the user's name. */
function usable(folders: readonly string[]): string[] {
  return folders.map(normalizePath).filter((path) => !/^(?:\.|(?:[A-Z]:)?\/?(?:home|Users)?)$/.test(path));
}

function isWindows(path: string): boolean {
  return /^[A-Z]:/.test(path);
}

/** A quick test for any spelling of the folders, so that the large patterns are seldom compiled or run. */
function cueOf(folders: readonly string[]): (text: string) => boolean {
  const partsOfFolders = folders.map((path) => path.toLowerCase().match(/[a-z\d]+/g) ?? []);
  return (text) => {
    const lower = text.toLowerCase();
    return partsOfFolders.some((parts) => parts.every((part) => lower.includes(part)));
  };
}

function folderPattern(path: string): string {
  const spell = (char: string) => {
    if (char === "/") return SLASH;
    if (/[A-Za-z]/.test(char) && isWindows(path)) return `[${char.toLowerCase()}${char.toUpperCase()}]`;
    if (/\w/.test(char)) return char;
    const literal = escapeRegExp(char);
    const encoded = [...Buffer.from(char)].map((byte) => `%${byte.toString(16).toUpperCase()}`).join("");
    return `(?:${char === " " ? "\\\\? " : literal}|${encoded})`;
  };
  return (isWindows(path) ? String.raw`(?:\\\\\?\\|/)?` : "") + [...path].map(spell).join("");
}

function dashedName(path: string): string {
  return path
    .replace(/^(?:[A-Z]:)?\//, "")
    .replace(/[^A-Za-z\d]/g, (char) => ("._".includes(char) ? `[-${char}]` : "-"));
}

function lazily<Value>(make: () => Value): () => Value {
  let value: Value | undefined;
  return () => (value ??= make());
}
