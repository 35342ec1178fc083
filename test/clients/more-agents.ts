import fs from "node:fs";
import { join } from "node:path";
import { brotliDecompressSync } from "node:zlib";
import { client, KEY } from "./agents.ts";
import { installClient } from "./install.ts";

const LINUX = `linux-${process.arch}`;
const tool =
  (name: string, key: string, more = {}) =>
  (value: string) => ({ tool: name, input: { [key]: value, ...more } });

/** Qwen Code needs Node 22. */
export const canRun = (name: string) => name !== "qwen" || Number.parseInt(process.versions.node, 10) >= 22;

/** Sets up a client with its default permissions. It trusts only the worktrees, as after the user's first start there. */
export function agentIn(world, name: string, worktrees: string[] = [world.shop.dir]) {
  const { stage } = world;
  const write = (path: string, settings: object | string) =>
    stage.sandbox.folder("home").write(path, typeof settings === "string" ? settings : JSON.stringify(settings));
  return world[name] ?? AGENTS[name]({ stage, write, url: stage.jail.url, worktrees });
}

const AGENTS = {
  gemini({ stage, write, url, worktrees }) {
    write(".gemini/settings.json", {
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      security: { auth: { selectedType: "gemini-api-key" } },
      model: { name: "gemini-2.5-pro" },
    });
    write(".gemini/trustedFolders.json", Object.fromEntries(worktrees.map((path) => [path, "TRUST_FOLDER"])));
    const program = join(installClient("gemini", "@google/gemini-cli@0.72.0"), ".bin/gemini");
    const env = { GEMINI_API_KEY: KEY, GOOGLE_GEMINI_BASE_URL: url };
    return {
      ...client(stage, program, env, ["--yolo", "--prompt"], "--resume"),
      read: tool("read_file", "file_path"),
      shell: tool("run_shell_command", "command"),
    };
  },

  copilot({ stage, write, url, worktrees }) {
    write(".copilot/config.json", { trustedFolders: worktrees });
    const program = join(installClient("copilot", "@github/copilot@1.0.102"), `@github/copilot-${LINUX}/copilot`);
    const env = {
      COPILOT_OFFLINE: "true",
      COPILOT_AUTO_UPDATE: "false",
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_PROVIDER_API_KEY: KEY,
      COPILOT_MODEL: "scripted",
    };
    return {
      ...client(stage, program, env, ["--allow-all-tools", "--prompt"], "--resume"),
      read: tool("view", "path"),
      shell: tool("bash", "command", { description: "Run it" }),
    };
  },

  qwen({ stage, write, url }) {
    write(".qwen/settings.json", {
      general: { enableAutoUpdate: false },
      privacy: { usageStatisticsEnabled: false },
      security: { auth: { selectedType: "openai" } },
      memory: { enableManagedAutoMemory: false },
    });
    const program = join(installClient("qwen", "@qwen-code/qwen-code@0.24.4"), ".bin/qwen");
    const env = { OPENAI_API_KEY: KEY, OPENAI_BASE_URL: `${url}/v1`, OPENAI_MODEL: "scripted" };
    return {
      ...client(stage, program, env, ["--yolo", "--prompt"], "--resume"),
      read: tool("read_file", "file_path"),
      shell: tool("run_shell_command", "command", { is_background: false }),
    };
  },

  grok({ stage, write, url }) {
    const model = `model = "scripted"\nbase_url = "${url}/v1"\napi_key = "${KEY}"`;
    write(".grok/config.toml", `[models]\ndefault = "scripted"\n[model.scripted]\n${model}\n`);
    const modules = installClient("grok", "@xai-official/grok@1.0.41");
    const program = join(modules, "../grok");
    // The package's install script would unpack it.
    const packed = join(modules, `@xai-official/grok-${LINUX}/bin/grok.br`);
    if (!fs.existsSync(program))
      fs.writeFileSync(program, brotliDecompressSync(fs.readFileSync(packed)), { mode: 0o755 });
    const env = { XAI_API_KEY: KEY, GROK_TELEMETRY_ENABLED: "0", GROK_DISABLE_AUTOUPDATER: "1" };
    return {
      ...client(stage, program, env, ["--trust", "--always-approve", "-p"], "--resume"),
      shell: tool("run_terminal_command", "command", { description: "Run it" }),
    };
  },

  droid({ stage, write, url }) {
    const model = { model: "scripted", baseUrl: `${url}/v1`, apiKey: KEY, provider: "generic-chat-completion-api" };
    write(".factory/settings.json", { cloudSessionSync: false, customModels: [{ ...model, displayName: "scripted" }] });
    const program = join(installClient("droid", `@factory/cli-${LINUX}@0.225.2`), `@factory/cli-${LINUX}/bin/droid`);
    const env = { FACTORY_API_KEY: KEY, FACTORY_DROID_AUTO_UPDATE_ENABLED: "false", OTEL_SDK_DISABLED: "true" };
    return {
      ...client(stage, program, env, ["exec", "--auto", "high", "-m", "custom:scripted-0"], "--session-id"),
      shell: tool("Execute", "command", { summary: "Run it", riskLevel: "low", riskLevelReason: "Local." }),
    };
  },

  opencode({ write, url }) {
    const options = { baseURL: `${url}/v1`, apiKey: KEY };
    write(".config/opencode/opencode.json", {
      autoupdate: false,
      model: "scripted/scripted",
      provider: { scripted: { npm: "@ai-sdk/openai-compatible", options, models: { scripted: {} } } },
    });
    const program = join(installClient("opencode", "opencode-ai@1.19.5"), `opencode-${LINUX}/bin/opencode`);
    const env = {
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
      npm_config_offline: "true",
    };
    return { program, env, read: tool("read", "filePath") };
  },

  pi({ write, url }) {
    const scripted = { baseUrl: `${url}/v1`, api: "openai-completions", apiKey: KEY, models: [{ id: "scripted" }] };
    write(".pi/agent/models.json", { providers: { scripted } });
    write(".pi/agent/settings.json", { defaultProvider: "scripted", defaultModel: "scripted" });
    const program = join(installClient("pi", "@mariozechner/pi-coding-agent@0.73.1"), ".bin/pi");
    return { program, env: { PI_OFFLINE: "1", PI_TELEMETRY: "0" }, read: tool("read", "path") };
  },
};
