import { readdirSync, statSync } from "node:fs";
import { basename, extname, join, normalize, parse } from "node:path";
import { asString } from "../../base/json.ts";
import type { Session, SessionQuery } from "../agent.ts";
import type { FolderEntry, Scanner } from "../kit/scan.ts";
import { readSideJson } from "../kit/store-files.ts";
import { isWantedId } from "./stores.ts";
import { transcriptOpening } from "./transcript.ts";

const TRANSCRIPT = /\.(?:jsonl|txt)$/;
/** Runs of the SDK, and subagents. */
const NO_CHAT = /^(?:agent-|subagents$)/;

export function projectFolders(scanner: Scanner, store: string): FolderEntry[] {
  return scanner
    .entries(store, store, (name) => name === "projects")
    .flatMap(({ path }) => scanner.entries(store, path))
    .filter(({ isFolder }) => isFolder);
}

/** `agent-transcripts/<id>/<id>.jsonl`; in older versions `<id>.jsonl` or `<id>.txt`. A JSONL file comes first. */
export function transcriptsIn(scanner: Scanner, store: string, project: string, query: SessionQuery): string[] {
  return scanner
    .entries(store, project, (name) => name === "agent-transcripts")
    .flatMap(({ path }) => scanner.entries(store, path, (name) => isWantedId(query, name) && !NO_CHAT.test(name)))
    .flatMap((entry) =>
      entry.isFolder ? scanner.entries(store, entry.path, (name) => idOf(name) === entry.name) : entry,
    )
    .map(({ path }) => path)
    .filter((path) => TRANSCRIPT.test(path))
    .sort((a, b) => extname(a).localeCompare(extname(b)));
}

/** The directories that a project's folder may stand for. Only a single one settles where its transcripts were made. */
export function directoriesOf(store: string, project: FolderEntry, candidates: readonly string[]): string[] {
  const slug = slugOf(project.name);
  const trusted = readSideJson(store, join(project.path, ".workspace-trusted"));
  const named = asString(trusted.workspacePath);
  return foldersWithSlug(slug, named ? [named, ...candidates] : candidates);
}

export function idOf(path: string): string {
  return basename(path, extname(path));
}

/** Undefined for a file that only marks the ends of turns, as the editor writes for many chats. */
export function describeTranscript(path: string, cwd: string | null): Session | undefined {
  const title = transcriptOpening(path);
  if (title === undefined) return undefined;
  return { provider: "cursor", id: idOf(path), cwd, path, title, updatedAt: statSync(path).mtime.toISOString() };
}

/** How many folders are listed in the search for a second directory with the same slug. */
const SEARCHED_FOLDERS = 500;

/** Cursor names a project's folder after its path, so that `a/b` and `a-b` share one. */
function slugOf(path: string): string {
  return path
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .replace(/^-|-$/g, "");
}

/** The candidates that have this slug, and any other directory on this machine that has it too. */
function foldersWithSlug(slug: string, candidates: readonly string[]): string[] {
  const found = new Set(candidates.filter((candidate) => slugOf(candidate) === slug).map((path) => normalize(path)));
  const [first] = found;
  const queue = first ? [parse(first).root] : [];
  for (const folder of queue) {
    if (queue.length > SEARCHED_FOLDERS) break;
    for (const path of subfolders(folder)) {
      const own = slugOf(path);
      // A name without any ASCII letter or digit adds nothing to the slug.
      if (own === slug) found.add(path);
      else if (own === "" || slug.startsWith(`${own}-`)) queue.push(path);
    }
  }
  return [...found];
}

function subfolders(folder: string): string[] {
  try {
    const entries = readdirSync(folder, { withFileTypes: true });
    return entries.filter((entry) => entry.isDirectory()).map((entry) => join(folder, entry.name));
  } catch {
    return [];
  }
}
