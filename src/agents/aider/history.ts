import { type ChunkOptions, readLines } from "../kit/lines.ts";

// The history is Markdown, in which the model's text is not escaped. What tells the user's and the client's lines from
// the model's own headings and quotes is the two spaces that end them.

/** Consecutive lines of the user or the model, or one line of the client. */
export interface Block {
  by: "start" | "user" | "client" | "model" | "unreadable";
  /** Of a start, the local time. */
  text: string;
  line: number;
}

export const START = /^# aider chat started at (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)\s*$/;

export function* readBlocks(path: string, options?: ChunkOptions): Generator<Block> {
  let open: Block | undefined;
  let previous = 0;
  let inCommandLine = false;
  let inReasoning = false;
  for (const { number, bytes } of readLines(path, options)) {
    const raw = bytes?.toString().replace(/\r$/, "");
    const block: Block = { ...classify(raw), line: number };
    // Reasoning that was interrupted is never closed, so the user's next line ends it too.
    if (inReasoning && block.by === "client") block.by = "model";
    const tag = /^<(\/?)thinking-content-/.exec(block.text);
    inReasoning = block.by === "model" && (tag ? !tag[1] : inReasoning);
    const gap = number - previous;
    previous = number;
    // The first line of a session repeats the command line, and only the last line of that ends in two spaces.
    inCommandLine = block.by === "model" && (inCommandLine || open?.by === "start");
    if (inCommandLine) continue;
    if (open?.by === block.by && (block.by === "model" || (block.by === "user" && gap === 1))) {
      open.text += "\n".repeat(gap) + block.text;
      continue;
    }
    if (open) yield open;
    open = block;
  }
  if (open) yield open;
}

function classify(line: string | undefined): Pick<Block, "by" | "text"> {
  if (line === undefined) return { by: "unreadable", text: "" };
  const started = START.exec(line)?.[1];
  if (started) return { by: "start", text: started };
  const mark = line.endsWith("  ") ? /^(?:####|>) /.exec(line)?.[0] : undefined;
  if (!mark) return { by: "model", text: line };
  return { by: mark === "> " ? "client" : "user", text: line.slice(mark.length, -2) };
}
