import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Context } from "../../base/context.ts";
import { shortDigest } from "../../base/digest.ts";
import { asTime } from "../../base/json.ts";
import type { Emit } from "../../core/bundle/events.ts";
import type { Agent, Reader, Session, SessionQuery, SessionScan } from "../agent.ts";
import { openingText } from "../kit/json-document.ts";
import { modifiedAt } from "../kit/log-ends.ts";
import { narrowScan } from "../kit/project-folders.ts";
import { createScanner } from "../kit/scan.ts";
import { chooseSession, rowsPart } from "../kit/sqlite/sessions.ts";
import { unsupportedFormat } from "../kit/store-files.ts";
import { type Block, readBlocks, START } from "./history.ts";
import { promptOf, sessionEvents } from "./parse.ts";

const NO_PROMPT = "it holds no prompt. Aider ends each line of one with two spaces, which an editor may have removed";

export function createReader({ stores }: Agent): Reader {
  return {
    list: async (context, query) => list(stores(context, query.roots), query),
    async openFile(context, path, id) {
      const [firstLine = ""] = openingText(path).trimStart().split("\n", 1);
      if (!START.test(firstLine)) return undefined;
      // Only its place tells where it was written.
      const sessions = sessionsIn(path, existsSync(join(dirname(path), ".git")) ? dirname(path) : null);
      if (sessions.length === 0) throw unsupportedFormat("Aider", path, NO_PROMPT);
      return chooseSession(context, path, sessions, id);
    },
    read: async (context, session, emit) => read(context, session, emit),
  };
}

function list(files: string[], query: SessionQuery): SessionScan {
  const scanner = createScanner();
  for (const file of files) {
    const folder = dirname(file);
    for (const { path } of scanner.entries(folder, folder, (name) => name === basename(file))) {
      scanner.add(path, () => sessionsIn(path, folder));
    }
  }
  return narrowScan(scanner.result, query);
}

interface Chat {
  id: string;
  /** Local time. */
  started: string;
  prompt: string;
  blocks: Block[];
}

/** Every start of the program is a session. Those in which the user asked nothing are left out. */
function* chatsIn(path: string, { onProgress }: Partial<Context> = {}): Generator<Chat> {
  let blocks: Block[] = [];
  for (const block of readBlocks(path, { onProgress })) {
    if (block.by === "start") {
      yield* chatOf(blocks);
      blocks = [];
    }
    blocks.push(block);
  }
  yield* chatOf(blocks);
}

/** A session has no id of its own. This one is the same in a copy of the file, and as the session grows. */
function chatOf(blocks: Block[]): Chat[] {
  const [start] = blocks;
  const prompt = blocks.map(promptOf).find(Boolean);
  if (start?.by !== "start" || !prompt) return [];
  return [{ id: shortDigest(`${start.text}\n${prompt}`), started: start.text, prompt, blocks }];
}

function sessionsIn(path: string, cwd: string | null): Session[] {
  const changedAt = modifiedAt(path);
  const sessions = Array.from(chatsIn(path), ({ id, started, prompt }): Session => {
    const startedAt = asTime(started.replace(" ", "T")) ?? changedAt;
    return {
      provider: "aider",
      id,
      cwd,
      path,
      title: prompt,
      updatedAt: startedAt,
    };
  });
  return sessions.map((session) => (session === sessions.at(-1) ? { ...session, updatedAt: changedAt } : session));
}

function read(context: Context, { id, path }: Session, emit: Emit): void {
  for (const chat of chatsIn(path, context)) {
    if (chat.id !== id) continue;
    const events = [...sessionEvents(chat.blocks)];
    // The file's own size and digest would change with each later session.
    for (const event of [rowsPart(basename(path), chat.blocks.length, events), ...events]) emit(event);
    return;
  }
  throw unsupportedFormat("Aider", path, `it holds no session ${id}`);
}
