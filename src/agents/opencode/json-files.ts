import { readdirSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { asObject, asString, asTime, isObject, type JsonObject, parseJson } from "../../base/json.ts";
import { readSideFile, staysInStore } from "../kit/store-files.ts";
import type { History, StoredSession } from "./history.ts";
import { readMessageV1 } from "./messages.ts";

// Before 1.2 each row was a file in `storage/`: `session/<project>/<id>.json`, `message/<session>/<id>.json` and
// `part/<message>/<id>.json`.

export function readSessionFile(path: string): (StoredSession & { parentId: string | undefined }) | undefined {
  const data = readDocument(storageOf(path), path);
  const id = basename(path, ".json");
  if (data?.id !== id || !id.startsWith("ses_")) return undefined;
  return storedSession(id, data);
}

export function storedSession(id: string, data: JsonObject): StoredSession & { parentId: string | undefined } {
  return {
    id,
    parentId: asString(data.parentID),
    directory: asString(data.directory ?? asObject(data.location).directory),
    subpath: undefined,
    title: asString(data.title),
    version: asString(data.version),
    createdAt: asTime(asObject(data.time).created),
    updatedAt: asTime(asObject(data.time).updated),
    undoneFrom: asString(asObject(data.revert).messageID),
  };
}

export function historyBeside(sessionFile: string): History {
  const storage = storageOf(sessionFile);

  function* documents(folder: string): Generator<{ id: string; data: JsonObject | undefined }> {
    for (const path of jsonFiles(storage, folder))
      yield { id: basename(path, ".json"), data: readDocument(storage, path) };
  }

  let siblings: ReturnType<typeof readSessionFile>[] | undefined;
  return {
    name: basename(sessionFile),
    children(parentId) {
      siblings ??= jsonFiles(storage, dirname(sessionFile)).map(readSessionFile);
      return siblings.flatMap((session) => (session?.parentId === parentId ? [session] : []));
    },
    *messages(session) {
      // Ids rise with time, but wrap around every two years or so.
      const created = (data: JsonObject | undefined): number => Number(asObject(data?.time).created) || 0;
      const messages = [...documents(join(storage, "message", session.id))];
      for (const { id, data } of messages.sort((a, b) => created(a.data) - created(b.data))) {
        yield readMessageV1(session, id, data, documents(join(storage, "part", id)));
      }
    },
  };
}

function storageOf(sessionFile: string): string {
  return dirname(dirname(dirname(sessionFile)));
}

function jsonFiles(storage: string, folder: string): string[] {
  if (!staysInStore(storage, folder) || !statSync(folder).isDirectory()) return [];
  const names = readdirSync(folder).filter((name) => name.endsWith(".json"));
  return names.sort().map((name) => join(folder, name));
}

function readDocument(storage: string, path: string): JsonObject | undefined {
  const value = parseJson(readSideFile(storage, path) ?? "");
  return isObject(value) ? value : undefined;
}
