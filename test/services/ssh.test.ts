import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:net";
import { userInfo } from "node:os";
import { dirname } from "node:path";
import { expect, onTestFinished } from "vitest";
import { ids, save } from "../store/world.ts";
import { type Sandbox, test } from "../support/sandbox.ts";

const SSHD = "/usr/sbin/sshd";

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

/** An sshd that lets this user in with the key `good`, and a client config that knows it as `forge`. */
async function startSshd(sandbox: Sandbox) {
  if (!fs.existsSync(SSHD)) throw new Error(`This test needs ${SSHD}: install openssh-server.`);
  // Only root's sshd wants this, and no service manager makes it in a container.
  if (process.getuid() === 0) fs.mkdirSync("/run/sshd", { recursive: true });
  const keys = sandbox.folder("ssh");
  for (const name of ["host", "good", "bad"])
    await keys.run("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", name]);
  const port = await freePort();
  const settings = [
    `ListenAddress 127.0.0.1:${port}`,
    `HostKey ${keys.dir}/host`,
    `AuthorizedKeysFile ${keys.dir}/good.pub`,
    `SetEnv HOME=${sandbox.home} GIT_CONFIG_NOSYSTEM=1`,
    ...["PidFile none", "StrictModes no", "UsePAM no", "PermitUserRC no", "AcceptEnv GIT_PROTOCOL"],
  ];
  keys.write("sshd_config", settings.join("\n"));
  keys.write("known_hosts", `[127.0.0.1]:${port} ${keys.read("host.pub")}`);
  const client = [
    `UserKnownHostsFile ${keys.dir}/known_hosts`,
    "IdentitiesOnly yes",
    "Host forge",
    "HostName 127.0.0.1",
    `Port ${port}`,
  ];
  keys.write("config", client.join("\n"));

  const sshd = spawn(SSHD, ["-D", "-e", "-f", `${keys.dir}/sshd_config`], { env: { PATH: dirname(SSHD) } });
  onTestFinished(() => void sshd.kill());
  await new Promise((resolve, reject) => {
    let log = "";
    sshd.stderr.on("data", (chunk) => {
      log += chunk;
      if (log.includes("Server listening")) resolve(undefined);
    });
    sshd.on("close", () => reject(new Error(`sshd ended: ${log}`)));
  });
  return {
    port,
    withKey: (key: string) => ({ env: { GIT_SSH_COMMAND: `ssh -F ${keys.dir}/config -i ${keys.dir}/${key}` } }),
  };
}

test.for(["sha1", "sha256"])("--from reads a %s store over SSH, and never prompts", async (format, { sandbox }) => {
  const ann = await sandbox.repo("ann", `--object-format=${format}`);
  const origin = await sandbox.remote(ann);
  const { id } = await save(ann);
  await ann.handoff("push", "--yes");
  const { port, withKey } = await startSshd(sandbox);
  const read = async (command: string, url: string, key: string) =>
    JSON.parse(
      (await sandbox.folder("empty").run("git", ["handoff", command, "--json", "--from", url], withKey(key))).stdout,
    );

  expect((await read("show", `ssh://${userInfo().username}@127.0.0.1:${port}${origin.dir}`, "good")).id).toBe(id);
  expect(ids((await read("list", `forge:${origin.dir}`, "good")).handoffs)).toEqual([id]);
  expect((await read("list", `forge:${origin.dir}`, "bad")).error).toMatchObject({
    code: "remote-unreachable",
    message: expect.stringContaining("Permission denied"),
  });
  expect(fs.readdirSync(sandbox.env.TMPDIR)).toEqual([]);
});
