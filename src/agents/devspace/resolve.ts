import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Context } from "../../base/context.ts";
import { HandoffError } from "../../base/errors.ts";
import { asString } from "../../base/json.ts";
import { readDatabase } from "../kit/sqlite/database.ts";
import { readSideJson, staysInStore } from "../kit/store-files.ts";

export interface DevspaceAgent {
  provider: string;
  sessionId: string;
  workspaceRoot: string;
  /** DevSpace last saw it starting or running. */
  running: boolean;
}

const TABLE = "local_agent_sessions";

/** Finds the agent's session behind a DevSpace id. The caller must still authorize `workspaceRoot`. */
export async function resolveDevspaceAgent(context: Context, agentId: string): Promise<DevspaceAgent> {
  const path = findDatabase(context, agentId);
  const sql = `SELECT provider, provider_session_id, workspace_root, status FROM ${TABLE} WHERE id = ?`;
  const row = await readDatabase(path, { tables: [TABLE] }, (queries) =>
    queries.hasTable(TABLE) ? queries.row(sql, agentId) : undefined,
  );
  if (!row) {
    throw new HandoffError("no-session", `DevSpace has no agent ${agentId} in ${path}.`, {
      hint: "Give the whole id, `agt_` and 8 hex digits. For an agent's own session id, use --session.",
    });
  }
  const provider = asString(row.provider);
  const workspaceRoot = asString(row.workspace_root);
  if (!provider || !workspaceRoot) {
    throw new HandoffError("unsupported-format", `DevSpace names no provider or no workspace for ${agentId}.`, {
      hint: "Find its session with `git handoff sessions`, and export that with --session.",
    });
  }
  const running = row.status === "starting" || row.status === "running";
  const sessionId = asString(row.provider_session_id);
  if (sessionId) return { provider, sessionId, workspaceRoot, running };
  throw running
    ? new HandoffError("no-session", `DevSpace agent ${agentId} has not started its ${provider} session yet.`, {
        hint: "Wait for its first answer, then try again.",
      })
    : new HandoffError("no-session", `DevSpace agent ${agentId} stopped before it had a ${provider} session.`, {
        hint: "There is no history to export. `git handoff export --no-session` records the workspace alone.",
      });
}

function findDatabase(context: Context, agentId: string): string {
  const folder = stateFolder(context);
  const path = join(folder, "devspace.sqlite");
  if (staysInStore(folder, path)) return path;
  throw existsSync(path)
    ? new HandoffError("unreadable-store", `Cannot read ${path}: it is a link that leads out of its folder.`, {
        hint: "Set DEVSPACE_STATE_DIR to the folder that holds the file itself.",
      })
    : new HandoffError("no-session", `Cannot look up ${agentId}: there is no DevSpace database at ${path}.`, {
        hint: "If DevSpace keeps its state elsewhere, set DEVSPACE_STATE_DIR.",
      });
}

function stateFolder({ env, home, cwd }: Context): string {
  const expand = (path: string): string =>
    resolve(
      cwd,
      path.replace(/^~(?=$|[\\/])/, () => home),
    );
  if (env.DEVSPACE_STATE_DIR) return expand(env.DEVSPACE_STATE_DIR);
  const configFolder = expand(env.DEVSPACE_CONFIG_DIR || "~/.devspace");
  const config = readSideJson(configFolder, join(configFolder, "config.json"));
  return expand(asString(config.stateDir) || "~/.local/share/devspace");
}
