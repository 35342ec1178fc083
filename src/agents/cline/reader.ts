import { basename, dirname, join } from "node:path";
import type { Context } from "../../base/context.ts";
import { asArray, asInteger, asObject, asString, asTime, type JsonObject, parseJson } from "../../base/json.ts";
import type { Emit, SessionEvent } from "../../core/bundle/events.ts";
import type { Agent, Reader, Session, SessionQuery, SessionScan } from "../agent.ts";
import { documentHeader } from "../kit/document-header.ts";
import { firstPromptIn } from "../kit/events.ts";
import { readJsonDocument } from "../kit/json-document.ts";
import { modifiedAt } from "../kit/log-ends.ts";
import { isInRoots } from "../kit/project-folders.ts";
import { createScanner, newestFirst } from "../kit/scan.ts";
import { withTypedCommands } from "../kit/slash-commands.ts";
import { filePart, logFor, readSideFile, unsupportedFormat } from "../kit/store-files.ts";
import { delegatedWork, mergeSubagents } from "../kit/subagents.ts";
import { type Compaction, messageEvents } from "./parse.ts";

const MESSAGES = ".messages.json";

export function createReader({ stores }: Agent, clineHome: (context: Context) => string): Reader {
  const reader: Reader = {
    list: async (context, query) => list(stores(context), query),
    openFile: async (_context, path) => describe(logFor(path, /(?:\.compaction)?\.json$/, MESSAGES)),
    read: async (_context, session, emit) => read(session, emit),
  };
  return withTypedCommands(reader, {
    inProject: [join(".clinerules", "workflows"), join(".cline", "workflows")],
    ofUser: (context) => [join(clineHome(context), "workflows"), join(context.home, "Documents", "Cline", "Workflows")],
    beforeArguments: " ",
  });
}

function list([store = ""]: string[], query: SessionQuery): SessionScan {
  const scanner = createScanner();
  const files = scanner
    .entries(store, store, (name) => name.startsWith(query.id ?? ""))
    .flatMap(({ name, path, isFolder }) =>
      isFolder ? scanner.entries(store, path, (file) => file === name + MESSAGES) : [],
    );
  for (const { path } of newestFirst(files, scanner.result.sessions, query.newest)) {
    scanner.add(path, () => {
      if (!isInRoots(asString(sideFile(path, ".json").cwd) ?? null, query)) return undefined;
      const session = describe(path);
      if (!session) throw unsupportedFormat("Cline", path);
      return session.subagentOf === undefined ? session : undefined;
    });
  }
  return scanner.result;
}

function describe(path: string): Session | undefined {
  const header = documentHeader(path, "agent", "messages");
  const id = asString(header?.sessionId);
  if (!header || !id || typeof header.agent !== "string") return undefined;
  const manifest = sideFile(path, ".json");
  const isLead = header.agent === "lead";
  return {
    provider: "cline",
    id,
    cwd: asString(manifest.cwd) || null,
    path,
    // The manifest's `title` is its `prompt` cut short, which may leave half of a template.
    title: isLead ? (firstPrompt([{ role: "user", content: manifest.prompt }]) ?? firstPrompt(messagesIn(path))) : null,
    updatedAt: asTime(header.updated_at) ?? modifiedAt(path),
    subagentOf: isLead ? undefined : (asString(asObject(header.origin).parentThreadId) ?? null),
  };
}

function firstPrompt(messages: readonly unknown[]): string | null {
  return firstPromptIn(messageEvents(messages, 0));
}

function read({ path, subagentOf }: Session, emit: Emit): void {
  emit(filePart(path));
  const document = asObject(readJsonDocument(path));
  if (!Array.isArray(document.messages)) throw unsupportedFormat("Cline", path);
  const { cwd, metadata } = sideFile(path, ".json");
  emit({
    kind: "meta",
    cwd: asString(cwd) || undefined,
    branch: asString(asObject(asObject(metadata).git).branch),
    clientVersion: asString(asObject(document.origin).version),
  });
  const isLead = subagentOf === undefined;
  const merge = mergeSubagents<SessionEvent>();
  for (const [index, file] of (isLead ? subagentFiles(path) : []).entries()) {
    emit(filePart(file));
    merge.add([...messageEvents(messagesIn(file), index + 1)].flatMap((event) => delegatedWork(event)).values());
  }
  const events = messageEvents(document.messages, 0, isLead ? compactionOf(path) : undefined);
  // A subagent's prompts are its parent's words.
  for (const event of merge.into(events)) if (isLead || event.kind !== "prompt") emit(event);
}

/** A file that is not JSON counts as one unreadable message. */
function messagesIn(path: string): readonly unknown[] {
  const { messages } = asObject(readJsonDocument(path));
  return Array.isArray(messages) ? messages : [undefined];
}

/** Only a session's own folder is searched: beside a copied file there may be other sessions. */
function subagentFiles(path: string): string[] {
  const folder = dirname(path);
  if (basename(path) !== basename(folder) + MESSAGES) return [];
  const isOther = (name: string): boolean => name.endsWith(MESSAGES) && name !== basename(path);
  return createScanner()
    .entries(folder, folder, isOther)
    .map((entry) => entry.path)
    .sort();
}

function compactionOf(path: string): Compaction | undefined {
  const { source_message_count, updated_at, messages } = sideFile(path, ".compaction.json");
  const after = asInteger(source_message_count);
  const summary = asArray(messages).find((message) => asObject(asObject(message).metadata).summary);
  if (after === undefined) return undefined;
  return { after, at: asTime(updated_at), summary: asObject(asObject(summary).metadata).summary };
}

/** A file that is named after the session, whose folder also holds its subagents' messages. */
function sideFile(path: string, ending: string): JsonObject {
  const folder = dirname(path);
  const own = readSideFile(folder, join(folder, basename(path, MESSAGES) + ending));
  return asObject(parseJson(own ?? readSideFile(folder, join(folder, basename(folder) + ending)) ?? ""));
}
