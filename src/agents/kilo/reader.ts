import { basename } from "node:path";
import { isWithin } from "../../base/paths.ts";
import type { Agent, Reader } from "../agent.ts";
import { createReader as createSharedReader, isDatabaseOf } from "../opencode/reader.ts";

export function createReader(agent: Agent): Reader {
  const shared = createSharedReader(agent);
  return {
    ...shared,
    // The records are OpenCode's, so only a file's name or place can say that it is Kilo's.
    async openFile(context, path, id) {
      const isOwn = isDatabaseOf(agent, basename(path)) || agent.stores(context).some((store) => isWithin(store, path));
      return isOwn ? shared.openFile(context, path, id) : undefined;
    },
  };
}
