import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { build } from "esbuild";
import fc from "fast-check";
import { expect } from "vitest";
import { type Folder, PROJECT, Sandbox, test } from "../support/sandbox.ts";
import { apply, contents, handOff, shell } from "../workspace/support.ts";

// Few names, so that files, folders and links keep taking each other's place.
const path = fc.array(fc.constantFrom("a", "b c", "é"), { minLength: 1, maxLength: 3 }).map((names) => names.join("/"));
const content = fc.constantFrom(
  "",
  "one\n".repeat(20),
  `${"one\n".repeat(20)}two`,
  "\0\x01",
  "dos\r\n",
  "diff --git a b\n",
);
const tree = fc.array(fc.tuple(path, content, fc.constantFrom("file", "file", "executable", "link")), { maxLength: 6 });

function plant(folder: Folder, files) {
  for (const name of fs.readdirSync(folder.dir)) {
    if (name !== ".git") fs.rmSync(join(folder.dir, name), { recursive: true });
  }
  const taken: string[] = [];
  for (const [name, text, kind] of files) {
    if (taken.some((other) => `${name}/`.startsWith(`${other}/`) || other.startsWith(`${name}/`))) continue;
    taken.push(name);
    const file = join(folder.dir, name);
    folder.write(name, text);
    if (kind === "executable") fs.chmodSync(file, 0o755);
    if (kind === "link") {
      fs.rmSync(file);
      fs.symlinkSync("../a", file);
    }
  }
}

test("any tree can be carried onto any other", { timeout: 600_000 }, async () => {
  const property = fc.asyncProperty(tree, tree, tree, async (pushed, committed, dirty) => {
    const sandbox = new Sandbox();
    try {
      const sender = await sandbox.repo("sender");
      plant(sender, pushed);
      await sender.commit("Pushed");
      const receiver = await sandbox.clone(await sandbox.remote(sender), "receiver");
      plant(sender, committed);
      await sender.commit("Unpushed");
      plant(sender, dirty);
      expect(await apply(receiver, await handOff(sender))).toMatchObject({ identical: true });
      expect(contents(receiver.dir, ".git")).toEqual(contents(sender.dir, ".git"));
    } finally {
      await sandbox.remove();
    }
  });
  await fc.assert(property, { seed: 3, numRuns: 60 });
});

const APPLY = `
  import fs from "node:fs";
  import { applyWork } from "./src/features/resume/apply.ts";
  import { processContext } from "./src/base/context.ts";
  import { openProject } from "./src/project/project.ts";
  const [bundle, patch] = [JSON.parse(fs.readFileSync("../bundle.json", "utf8")), fs.readFileSync("../patch")];
  await applyWork(await openProject(processContext()), { bundle }, patch, { switchBranch: true });`;

test("kill -9 at any moment loses nothing, and the next apply finishes", { timeout: 600_000 }, async ({ sandbox }) => {
  const program = join(sandbox.root, "apply.mjs");
  const banner = { js: 'import { createRequire as cr } from "node:module"; const require = cr(import.meta.url);' };
  const options = { bundle: true, platform: "node", format: "esm", external: ["typescript"], banner } as const;
  await build({ ...options, stdin: { contents: APPLY, resolveDir: PROJECT }, outfile: program });

  const sender = await sandbox.repo("sender");
  await shell(sender, "for n in $(seq 300); do echo $n >old$n; done; git add -A; git commit -qm files");
  const remote = await sandbox.remote(sender);
  await shell(sender, "git switch -qc topic; for n in $(seq 300); do echo x >>old$n; echo y$n >new$n; done; rm old1*");
  const sent = await handOff(sender);
  sandbox.folder(".").write("bundle.json", JSON.stringify(sent.handoff.bundle));
  sandbox.folder(".").write("patch", sent.patch);

  const rounds = 24;
  let duration = 0;
  for (let round = 0; round <= rounds; round++) {
    const receiver = await sandbox.clone(remote, `receiver${round}`);
    await shell(receiver, "echo mine >.git/info/exclude; echo mine >mine");
    if (round % 2) await shell(receiver, "git switch -qc topic; echo mine >README.md");
    const before = contents(receiver.dir, ".git");
    const start = performance.now();
    const child = spawn(process.execPath, [program], { cwd: receiver.dir, env: sandbox.env, detached: true });
    const exited = once(child, "exit");
    if (round === 0) {
      expect(await exited).toEqual([0, null]);
      duration = performance.now() - start;
    } else {
      await sleep((duration * round) / rounds);
      if (child.exitCode === null) process.kill(-child.pid, "SIGKILL");
      await exited;
    }

    await apply(receiver, sent);
    const own = { mine: before.mine, "README.md": before["README.md"] };
    expect(contents(receiver.dir, ".git")).toEqual({ ...contents(sender.dir, ".git"), ...own });
    await receiver.git("fsck", "--strict");
  }
});
