import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test as base } from "../support/sandbox.ts";
import { installClients } from "./install.ts";
import { openJail } from "./jail.ts";
import { type Step, startModel } from "./model.ts";

export const KEY = "invented-for-the-scripted-model";

/** Gives a test the real clients, set up in the sandbox's home, and a project that both of them trust. */
export const test = base.extend({
  world: async ({ sandbox }, use) => {
    const programs = installClients();
    const socket = join(sandbox.root, "model.sock");
    const model = await startModel(socket);
    const jail = await openJail(sandbox, socket);
    const shop = await sandbox.shop();
    const stage = { sandbox, shop, jail, model };
    await use({ shop, stage, claude: claudeCode(stage, programs.claude), codex: codex(stage, programs.codex) });
    await jail.close();
    model.close();
  },
});

export function client({ jail, model, shop }, program: string, env: object, headless: string[], reopen: string) {
  const run = (args: string[], folder = shop) => folder.run("nsenter", jail.enter(folder, [program, ...args]), { env });
  /** Runs one headless turn, and gives each request that reached the model as text. */
  async function turn(args: string[], script: Step[], folder = shop) {
    Object.assign(model, { script: [...script], requests: [] });
    const { stdout, stderr } = await run([...headless, ...args], folder);
    if (model.requests.length < script.length) throw new Error(`The client left its script:\n${stdout}\n${stderr}`);
    return model.requests.map((request) => JSON.stringify(request));
  }
  return {
    program,
    env,
    run,
    session: (prompt: string, script: Step[], folder = shop) => turn([prompt], script, folder),
    /** Reopens a session by the client's own means. */
    reopen: (id: string, prompt: string, script: Step[]) => turn([reopen, id, prompt], script),
  };
}

function claudeCode(stage, program: string) {
  const home = stage.sandbox.folder("home");
  const projects = { [stage.shop.dir]: { hasTrustDialogAccepted: true } };
  home.write(".claude.json", JSON.stringify({ hasCompletedOnboarding: true, projects }));
  const permissions = { defaultMode: "default", allow: ["Bash", "Write", "mcp__handoff"] };
  home.write(".claude/settings.json", JSON.stringify({ permissions }));
  const env = {
    ANTHROPIC_BASE_URL: stage.jail.url,
    // With a subscriber's token, and not an API key, a 429 is a usage limit.
    CLAUDE_CODE_OAUTH_TOKEN: KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    ENABLE_TOOL_SEARCH: "false",
    SHELL: "/bin/bash",
  };
  return {
    ...client(stage, program, env, ["--print"], "--resume"),
    shell: (command: string) => ({ tool: "Bash", input: { command } }),
    read: (file_path: string) => ({ tool: "Read", input: { file_path } }),
    create: (path: string, content: string) => ({
      tool: "Write",
      input: { file_path: join(stage.shop.dir, path), content },
    }),
  };
}

function codex(stage, program: string) {
  const { sandbox, shop, jail } = stage;
  const home = sandbox.folder("home");
  // Codex runs commands in a login shell, which sets PATH anew.
  home.write(".profile", `export PATH='${sandbox.env.PATH}'\n`);
  home.write(
    ".codex/config.toml",
    `model_provider = "scripted"
features = { plugins = false, apps = false }
analytics = { enabled = false }
[model_providers.scripted]
name = "scripted"
base_url = "${jail.url}/v1"
env_key = "SCRIPTED_KEY"
[projects."${shop.dir}"]
trust_level = "trusted"
`,
  );
  const env = { SCRIPTED_KEY: KEY, SHELL: "/bin/bash" };
  const call = (tool: string, input: unknown) => ({
    tool: "exec",
    input: `text(await tools.${tool}(${JSON.stringify(input)}));`,
  });
  return {
    ...client(stage, program, env, ["exec", "--sandbox", "workspace-write"], "resume"),
    shell: (cmd: string, options = {}) => call("exec_command", { cmd, yield_time_ms: 30_000, ...options }),
    read: (path: string) => call("exec_command", { cmd: `cat '${path}'` }),
    create: (path: string, content: string) =>
      call(
        "apply_patch",
        `*** Begin Patch\n*** Add File: ${path}\n${content.trimEnd().replace(/^/gm, "+")}\n*** End Patch`,
      ),
    /** Plays the user who answers "Trust all": records what Codex's review screen would. */
    async trustHooks() {
      for (const { key, currentHash, trustStatus } of await listHooks(stage, program, env)) {
        if (trustStatus === "trusted") continue;
        // A plugin's hook has a second hash, of the plugin's files.
        const [hash, contentHash] = currentHash.split("/");
        const content = contentHash ? `trusted_content_hash = "${contentHash}"\n` : "";
        const table = `[hooks.state."${key}"]\ntrusted_hash = "${hash}"\n${content}`;
        fs.appendFileSync(join(home.dir, ".codex/config.toml"), table);
      }
    },
    listHooks: () => listHooks(stage, program, env),
  };
}

async function listHooks({ sandbox, shop, jail }, program: string, env: object) {
  const server = spawn("nsenter", jail.enter(shop, [program, "app-server"]), {
    env: { ...sandbox.env, ...env },
    stdio: ["pipe", "pipe", "ignore"],
  });
  const closed = once(server, "close");
  const tell = (message: object) => server.stdin.write(`${JSON.stringify(message)}\n`);
  tell({ id: 1, method: "initialize", params: { clientInfo: { name: "tests", version: "0" } } });
  for await (const line of createInterface(server.stdout)) {
    const { id, result } = JSON.parse(line);
    if (id === 1) {
      tell({ method: "initialized" });
      tell({ id: 2, method: "hooks/list", params: { cwds: [shop.dir] } });
    }
    if (id !== 2) continue;
    server.stdin.end();
    await closed;
    return result.data[0].hooks;
  }
  throw new Error("Codex did not list its hooks.");
}
