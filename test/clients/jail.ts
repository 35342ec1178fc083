import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";

const RELAY = fileURLToPath(new URL("relay.mjs", import.meta.url));

/**
 * Linux namespaces in which the only network is loopback, and the only server is the scripted model. Whatever a client
 * leaves running ends with them.
 */
export async function openJail(sandbox, modelSocket: string) {
  const isRoot = process.getuid?.() === 0;
  const namespaces = [...(isRoot ? [] : ["--user", "--map-root-user"]), "--net", "--pid", "--mount", "--mount-proc"];
  const script = 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"';
  const keeper = spawn(
    "unshare",
    [...namespaces, "--fork", "--kill-child", "sh", "-c", script, "sh", process.execPath, RELAY, modelSocket],
    { env: sandbox.env, stdio: ["pipe", "pipe", "inherit"] },
  );
  const ended = once(keeper, "close");
  const [port] = await Promise.race([once(keeper.stdout, "data"), ended.then(() => [null])]);
  if (!port) throw new Error("The clients need Linux with `unshare`, `nsenter` and `ip`, and root or user namespaces.");

  const own = `/proc/${keeper.pid}/ns`;
  const user = isRoot ? [] : [`--user=${own}/user`, "--preserve-credentials"];
  const entry = [...user, `--net=${own}/net`, `--pid=${own}/pid_for_children`, `--mount=${own}/mnt`];
  return {
    url: `http://127.0.0.1:${Number(port)}`,
    /** The arguments with which `nsenter` runs a command in here. */
    enter: (folder, argv: string[]) => [...entry, "env", "--chdir", folder.dir, ...argv],
    async close() {
      keeper.stdin.end();
      await ended;
    },
  };
}
