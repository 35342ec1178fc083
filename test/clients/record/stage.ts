import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { vi } from "vitest";
import { openJail } from "../jail.ts";
import { startModel } from "../model.ts";
import { FILES, HOME, HOOK_TEXT, SHOP, TEMPLATE } from "./scenarios.ts";

const DEMO = "/tmp/demo";
const PATIENCE = { timeout: 300_000, interval: 1000 };
/** A terminal interface takes keys that follow each other at once for a paste, and saves a moment after it draws. */
const PAUSE_MS = 2000;

/** The command for a client's hook. It notes its input, and answers with a text that no bundle may hold. */
export const hookCommand = (event: string, reply = HOOK_TEXT) =>
  `{ printf '{"event":"${event}","stdin":%s}\\n' "$(cat)" >>${DEMO}/hook-payloads.jsonl; echo '${reply}'; }`;

/** A client in the jail, where the sandbox is mounted as /tmp/demo: no path of this machine gets into its records. */
export async function openStage(sandbox, client, program: string) {
  const socket = join(sandbox.root, "model.sock");
  const model = await startModel(socket);
  const jail = await openJail(sandbox, socket);
  const shop = await sandbox.shop();
  await shop.commit("Add notes", FILES);
  const mount = ["sh", "-c", `mkdir -p ${DEMO} && mount --bind . ${DEMO}`];
  const mounted = await shop.run("nsenter", jail.enter({ dir: sandbox.root }, mount));
  if (mounted.status !== 0) throw new Error(`Cannot mount ${DEMO}: ${mounted.stderr}`);

  const { env: ownEnv, files = {} } = client.setUp(jail.url);
  if (client.command) files[client.command] = TEMPLATE;
  for (const [path, content] of Object.entries(files)) {
    sandbox.folder("home").write(path, typeof content === "string" ? content : JSON.stringify(content));
  }
  const env = {
    HOME,
    USERPROFILE: HOME,
    PWD: SHOP,
    TMPDIR: `${DEMO}/tmp`,
    SHELL: "/bin/bash",
    LANG: "C.UTF-8",
    ...ownEnv,
  };
  let shown = "";
  async function enter(argv: string[], input = "") {
    const { stdout, stderr } = await shop.run("nsenter", jail.enter({ dir: SHOP }, argv), { env, input });
    return stdout + stderr;
  }
  const tmux = (...args: string[]) => enter(["tmux", "-S", `${DEMO}/tmux.sock`, ...args]);
  /** Also waits for the screen to stand still: a client at work shows a spinner. */
  async function until(isSo: () => boolean, what: string) {
    let stillFor = 0;
    await vi.waitFor(async () => {
      const before = shown;
      shown = await tmux("capture-pane", "-p");
      stillFor = shown === before ? stillFor + 1 : 0;
      if (!isSo() || stillFor < 3) throw new Error(`Waited in vain for ${what}:\n${shown}`);
    }, PATIENCE);
    await sleep(PAUSE_MS);
  }

  const terminal = {
    see: (pattern: RegExp) => until(() => pattern.test(shown), String(pattern)),
    /** Sends a prompt, and waits for the script's last reply or for the client to give up at the limit. */
    async ask(prompt: string) {
      const { say } = model.script.at(-1);
      await terminal.type(prompt);
      await until(() => (say ? model.script.length === 0 && shown.includes(say) : /quota/.test(shown)), "the reply");
    },
    async press(...keys: string[]) {
      await tmux("send-keys", ...keys);
      await sleep(PAUSE_MS);
    },
    async type(line: string) {
      await terminal.press("-l", line);
      await terminal.press("Enter");
    },
  };

  return {
    model,
    /** What the client printed or drew last. */
    shown: () => shown,
    async run(args: string[], input = "") {
      shown = await enter(["timeout", "-s", "KILL", String(PATIENCE.timeout / 1000), program, ...args], input);
      return shown;
    },
    async inTerminal(args: string[], use: (user: typeof terminal) => Promise<void>) {
      await tmux("new-session", "-d", "-x", "160", "-y", "60", "env", `PATH=${sandbox.env.PATH}`, program, ...args);
      await use(terminal);
      await tmux("kill-server");
      await sleep(PAUSE_MS);
    },
    async close() {
      await jail.close();
      model.close();
    },
  };
}
