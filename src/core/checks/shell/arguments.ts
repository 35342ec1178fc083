export const MAX_PATH_LENGTH = 1024;
/** Something put straight into the temporary folder is no part of a project. */
export const SCRATCH_FILE = /^(?:\/private)?\/tmp\/[^/]*\/?$/;
/** Whatever their arguments, these run no tests and change no file themselves. Most steps are one of them. */
export const TEXT_TOOLS: ReadonlySet<string> = new Set("cat cd echo grep head ls printf rg tail wc".split(" "));

/** The name of a program without its folder, version pin or Windows extension. */
export function programName(word: string): string {
  if (word !== "py" && /^[a-z]*$/.test(word)) return word;
  const name = word.slice(Math.max(word.lastIndexOf("/"), word.lastIndexOf("\\")) + 1);
  return name.replace(/\.(?:exe|cmd|bat)$|(?<=.)@[\w.^~-]+$/i, "").replace(/^(python|pypy)[\d.]+$|^py$/, "python");
}

/** The index of the first operand from `start` on. `valued` matches the options whose value is the next word. */
export function skipOptions(words: readonly string[], start: number, valued?: RegExp): number {
  let at = start;
  for (let word = words[at]; word?.startsWith("-") && word !== "-"; word = words[at]) {
    if (word === "--") return at + 1;
    at += valued?.test(word) ? 2 : 1;
  }
  return at;
}

/** The arguments that are neither options nor their values. */
export function operandsOf(args: readonly string[], valued?: RegExp): string[] {
  const operands: string[] = [];
  for (let at = 0; at < args.length; at++) {
    const arg = args[at] ?? "";
    if (arg === "--") return operands.concat(args.slice(at + 1));
    if (!arg.startsWith("-")) operands.push(arg);
    else if (valued?.test(arg)) at++;
  }
  return operands;
}

export function hasArgument(args: readonly string[], pattern: RegExp): boolean {
  return args.some((arg) => pattern.test(arg));
}

/** A git command line without git's own options. `directory` is the value of `-C`. */
export function splitGitArguments(args: readonly string[]): { verb: string; rest: string[]; directory: string } {
  const at = skipOptions(args, 0, /^(?:-[Cc]|--git-dir|--work-tree)$/);
  const moves = args.slice(0, at).indexOf("-C");
  return { verb: args[at] ?? "", rest: args.slice(at + 1), directory: moves < 0 ? "." : (args[moves + 1] ?? ".") };
}
