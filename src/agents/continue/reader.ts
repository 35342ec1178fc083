import { dirname, join } from "node:path";
import { asObject, asString } from "../../base/json.ts";
import type { Agent, Reader, Session, SessionQuery, SessionScan } from "../agent.ts";
import { documentHeader } from "../kit/document-header.ts";
import { firstPromptIn } from "../kit/events.ts";
import { readJsonDocument } from "../kit/json-document.ts";
import { modifiedAt } from "../kit/log-ends.ts";
import { pathOfFileUrl } from "../kit/paths.ts";
import { isInRoots } from "../kit/project-folders.ts";
import { createScanner, newestFirst } from "../kit/scan.ts";
import { type Invocation, withTypedCommands } from "../kit/slash-commands.ts";
import { filePart, unsupportedFormat } from "../kit/store-files.ts";
import { historyEvents } from "./parse.ts";

const INDEX = "sessions.json";
const PLACEHOLDER_TITLE = /^(?:New|Untitled) Session$/;
const SKILL_PROMPT = /^Load the skill using the \*\*Skills\*\* tool .* parameter to "([^"]+)"\.$/;
const INIT_PROMPT = "Please analyze this repository and create a comprehensive AGENTS.md file, along with";

export function createReader({ stores }: Agent): Reader {
  const reader: Reader = {
    list: async (context, query) => list(stores(context), query),
    async openFile(_context, path) {
      const session = describe(path);
      return session && titled(session);
    },
    async read(_context, { path, cwd }, emit) {
      emit(filePart(path));
      emit({ kind: "meta", cwd: cwd ?? undefined });
      for (const event of historyEvents(historyIn(path))) emit(event);
    },
  };
  return withTypedCommands(reader, {
    // A rule that is marked `invokable` is a command of the CLI.
    inProject: [join(".continue", "rules")],
    ofUser: (context) => stores(context).map((store) => join(dirname(store), "rules")),
    beforeArguments: " ",
    builtIn,
  });
}

function builtIn(sent: string): Invocation | undefined {
  const skill = SKILL_PROMPT.exec(sent)?.[1];
  if (skill) return { name: `skill-${skill}` };
  return sent.startsWith(INIT_PROMPT) ? { name: "init" } : undefined;
}

function list([store = ""]: string[], query: SessionQuery): SessionScan {
  const scanner = createScanner();
  const isWanted = (name: string): boolean =>
    name.endsWith(".json") && name !== INDEX && name.startsWith(query.id ?? "");
  for (const { path } of newestFirst(scanner.entries(store, store, isWanted), scanner.result.sessions, query.newest)) {
    scanner.add(path, () => {
      const session = describe(path);
      if (!session) throw unsupportedFormat("Continue", path);
      return isInRoots(session.cwd, query) ? titled(session) : undefined;
    });
  }
  return scanner.result;
}

function describe(path: string): Session | undefined {
  const { sessionId, title, workspaceDirectory } = documentHeader(path, "sessionId", "history") ?? {};
  if (typeof sessionId !== "string" || !sessionId || typeof workspaceDirectory !== "string") return undefined;
  return {
    provider: "continue",
    id: sessionId,
    // The editor's extension writes a URL.
    cwd: (pathOfFileUrl(workspaceDirectory) ?? workspaceDirectory) || null,
    path,
    title: asString(title)?.replace(PLACEHOLDER_TITLE, "") || null,
    updatedAt: modifiedAt(path),
  };
}

function titled(session: Session): Session {
  return { ...session, title: session.title ?? firstPromptIn(historyEvents(historyIn(session.path))) };
}

function historyIn(path: string): readonly unknown[] {
  const { history } = asObject(readJsonDocument(path));
  if (!Array.isArray(history)) throw unsupportedFormat("Continue", path);
  return history;
}
