import { agentLabel } from "../../agents/index.ts";
import { oneLine } from "../../base/text.ts";
import { age } from "../../base/time.ts";
import { type Command, EXIT, JSON_OPTION, NO_FETCH_OPTION, REMOTE_OPTION } from "../../terminal/command.ts";
import type { SearchResult } from "./candidate.ts";
import type { SearchOptions } from "./search.ts";

const MARKED = /«[^«»\n]*»/g;

export const command: Command<Omit<SearchOptions, "query"> & { json?: boolean }> = {
  summary: "Find handoffs and sessions by their words",
  description:
    "Finds the handoffs, made here or fetched, and this repository's sessions that hold all the words, in any order, letter case and English inflection. Each task is listed once, with a snippet and the command that opens it. Matches in the user's words and in titles come first. Sessions are searched as redacted, without reasoning or the output of tools.",
  operands: [{ syntax: "<WORD...>", description: "the words to look for" }],
  options: [
    { syntax: "--path <PATH>", description: "only work that changed this file or folder" },
    { syntax: "--since <AGE>", description: "only work no older than this, such as 12h, 7d or 2w" },
    { syntax: "--limit <N>", description: "list at most N (default: 10)", value: "count" },
    REMOTE_OPTION,
    NO_FETCH_OPTION,
    JSON_OPTION,
  ],
  examples: [
    { command: "git handoff search retries 503", purpose: "Which session dealt with the retry bug?" },
    { command: "git handoff search rounding --path src/cart.js --since 2mo", purpose: "Only recent work on one file" },
  ],

  async run(terminal, words, flags) {
    // The help and the completions load every command, and need no stemmer.
    const { searchHistory } = await import("./search.ts");
    const project = await terminal.openProject();
    const { results, truncated, notices } = await searchHistory(project, {
      ...flags,
      query: words.join(" "),
      notify: terminal.note,
    });
    const now = terminal.context.now();
    if (flags.json) terminal.json({ results, truncated });
    else if (results.length > 0) await terminal.page(results.map((it) => describe(it, now)).join("\n\n"), MARKED);
    else {
      const filters = flags.path === undefined && flags.since === undefined ? "" : ", or leave out --path and --since";
      terminal.note(`No handoff or session holds all of these words. Try fewer or other words${filters}.`);
    }
    terminal.warn(...notices);
    if (truncated && !flags.json) terminal.note("There are more: add a word, or raise --limit.");
    return EXIT.done;
  },
};

function describe({ kind, title, at, snippet, provider, command }: SearchResult, now: Date): string {
  const facts = [kind, ...(provider === null ? [] : [oneLine(agentLabel(provider), 40)]), age(at, now)];
  // Only the command starts with `$`, so no text of a stranger's can pass for one.
  return [`- ${title} (${facts.join(", ")})`, `  > ${snippet}`, `  $ ${oneLine(command, 400)}`].join("\n");
}
