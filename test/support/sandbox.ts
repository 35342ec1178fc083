import { spawn } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { test as base } from "vitest";
import { runInRunner, suitsRunner } from "./runners.ts";

export const PROJECT = fileURLToPath(new URL("../..", import.meta.url));
export const FIXTURES = join(PROJECT, "test/fixtures");
/** Where `plant` and the conformance suite find sessions. `npm run record` points it at those that it has just made. */
export const RECORDINGS = process.env.HANDOFF_TEST_RECORDINGS ?? FIXTURES;
export const COMMAND = join(PROJECT, "dist/git-handoff.js");

export const test = base.extend<{ sandbox: Sandbox }>({
  // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's needs from this pattern
  sandbox: async ({}, use) => {
    const sandbox = new Sandbox();
    await use(sandbox);
    await sandbox.remove();
  },
});

/** For a journey in which each command is the built one, started by git. Every command needs one. */
export const builtTest = test.extend({
  sandbox: ({ sandbox }, use) => use(Object.assign(sandbox, { startsBuiltCommand: true })),
});

/** A temporary world: its own home, an empty environment, and the built command on PATH. */
export class Sandbox {
  root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "handoff-")));
  home = join(this.root, "home");
  bin = join(this.root, "bin");
  env: Record<string, string> = {
    HOME: this.home,
    USERPROFILE: this.home,
    PATH: [this.bin, dirname(process.execPath), process.env.PATH].join(delimiter),
    TMPDIR: join(this.root, "tmp"),
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_CEILING_DIRECTORIES: this.root,
    TZ: "UTC",
    npm_config_update_notifier: "false",
  };

  /** Otherwise `npm test` gives the commands that a test itself runs to a runner, which costs far less. */
  startsBuiltCommand = false;

  constructor() {
    for (const folder of [this.home, this.bin, this.env.TMPDIR]) fs.mkdirSync(folder);
    fs.symlinkSync(COMMAND, join(this.bin, "git-handoff"));
    fs.writeFileSync(
      join(this.home, ".gitconfig"),
      // Maintenance would start a process after each commit, fetch and push, and find nothing to do.
      "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n" +
        "[maintenance]\nauto = false\n[receive]\nautoGC = false\n",
    );
  }

  /** What an entry point would hand to the api. */
  context(cwd = this.root) {
    return { cwd, env: this.env, home: this.home, platform: process.platform, now: () => new Date() };
  }

  folder(name: string) {
    fs.mkdirSync(join(this.root, name), { recursive: true });
    return new Folder(this, join(this.root, name));
  }

  /** A clone of the project that the recorded sessions worked on, at its starting commit and with no remote. */
  async shop(name = "shop") {
    const shop = await this.clone(join(FIXTURES, "workspace.bundle"), name, "--branch", "main");
    await shop.git("remote", "remove", "origin");
    shop.backdate();
    return shop;
  }

  /** A repository with one commit on `main`. */
  async repo(name = "repo", ...initFlags: string[]) {
    const repo = this.folder(name);
    await repo.git("init", "-q", ...initFlags);
    repo.write("README.md", "# Project\n");
    await repo.git("add", "-A");
    await repo.git("commit", "-q", "--allow-empty", "-m", "Start");
    return repo;
  }

  /** A bare repository that becomes a remote of `repo` and gets its `main`. */
  async remote(repo: Folder, name = "origin") {
    const remote = this.folder(`${name}.git`);
    await remote.git("init", "-q", "--bare", `--object-format=${await repo.git("rev-parse", "--show-object-format")}`);
    await repo.git("remote", "add", name, remote.dir);
    await repo.git("push", "-q", "-u", name, "main");
    return remote;
  }

  async clone(from: Folder | string, name: string, ...flags: string[]) {
    await this.folder(".").git("clone", "-q", ...flags, typeof from === "string" ? from : from.dir, name);
    return this.folder(name);
  }

  /**
   * Copies a fixture's store into this home. With `worktree`, its text files are rewritten as if the session had run
   * there; without, every byte stays as recorded. Returns the fixture's truth.
   */
  plant(scenario: string, worktree?: Folder) {
    const from = join(RECORDINGS, scenario, "home");
    const dashed = (path: string) => path.replace(/[^A-Za-z0-9]/g, "-");
    const move = (text: string) =>
      worktree
        ? text
            .replaceAll("/tmp/demo/shop", worktree.dir)
            .replaceAll("/tmp/demo/home", this.home)
            .replaceAll("-tmp-demo-shop", dashed(worktree.dir))
            .replaceAll("%2Ftmp%2Fdemo%2Fshop", encodeURIComponent(worktree.dir))
        : text;
    for (const name of fs.readdirSync(from, { recursive: true, encoding: "utf8" })) {
      if (!fs.statSync(join(from, name)).isFile()) continue;
      const bytes = fs.readFileSync(join(from, name));
      const to = join(this.home, move(name));
      fs.mkdirSync(dirname(to), { recursive: true });
      fs.writeFileSync(to, worktree && !bytes.includes(0) ? move(bytes.toString()) : bytes);
      // It says where the database is, so it has to follow it.
      if (to.endsWith(join("crush", "projects.json"))) {
        fs.writeFileSync(to, fs.readFileSync(to, "utf8").replace("/tmp/demo/home", this.home.replaceAll("\\", "/")));
      }
    }
    return JSON.parse(fs.readFileSync(join(RECORDINGS, scenario, "truth.json"), "utf8"));
  }

  /** Writes the user's own settings. */
  configure(settings: object) {
    this.folder("home").write(".config/git-handoff/config.yaml", JSON.stringify(settings));
  }

  /** A hook's background process may still be writing, and `rmSync` would retry without a new look at the folder. */
  remove() {
    return fs.promises.rm(this.root, { recursive: true, force: true, maxRetries: 10 });
  }
}

/** A test may have put another release on PATH, or none. */
function findsOurCommand({ PATH = "" }) {
  const candidates = PATH.split(delimiter).map((folder) => join(folder, "git-handoff"));
  const first = candidates.find((path) => fs.existsSync(path));
  return first !== undefined && fs.realpathSync(first) === COMMAND;
}

export class Folder {
  constructor(
    readonly sandbox: Sandbox,
    readonly dir: string,
  ) {}

  run(program: string, args: string[], { env = {}, input = "" } = {}) {
    const options = { cwd: this.dir, env: { ...this.sandbox.env, ...env } };
    const own = program === "git-handoff" ? args : program === "git" && args[0] === "handoff" && args.slice(1);
    if (own && !input && !this.sandbox.startsBuiltCommand && suitsRunner(own) && findsOurCommand(options.env))
      return runInRunner(COMMAND, own, options);

    return new Promise<{ status: number | null; stdout: string; stderr: string }>((resolve, reject) => {
      const child = spawn(program, args, options);
      const output = { stdout: "", stderr: "" };
      for (const name of ["stdout", "stderr"] as const) {
        child[name].setEncoding("utf8").on("data", (text) => {
          output[name] += text;
        });
      }
      child.stdin.on("error", () => {}).end(input);
      child.on("error", reject).on("close", (status) => resolve({ status, ...output }));
    });
  }

  /** Runs git, which must succeed, and gives its output without the last newline. */
  async git(...args: string[]) {
    const { status, stdout, stderr } = await this.run("git", args);
    if (status !== 0) throw new Error(`git ${args.join(" ")} exited with ${status}: ${stderr}`);
    return stdout.replace(/\n$/, "");
  }

  handoff(...args: string[]) {
    return this.run("git", ["handoff", ...args]);
  }

  /** Runs `git handoff … --json` and parses what it prints, be that a result or an error. */
  async json(...args: string[]) {
    const { stdout, stderr } = await this.handoff(...args, "--json");
    if (!stdout) throw new Error(`git handoff ${args.join(" ")} printed nothing: ${stderr}`);
    return JSON.parse(stdout);
  }

  write(path: string, content: string | Uint8Array) {
    fs.mkdirSync(dirname(join(this.dir, path)), { recursive: true });
    fs.writeFileSync(join(this.dir, path), content);
  }

  read(path: string) {
    return fs.readFileSync(join(this.dir, path), "utf8");
  }

  async commit(subject: string, files: Record<string, string> = {}) {
    for (const [path, content] of Object.entries(files)) this.write(path, content);
    await this.git("add", "-A");
    await this.git("commit", "-q", "--allow-empty", "-m", subject);
    return this.git("rev-parse", "HEAD");
  }

  /** Brings the working tree to where a recorded session left it. */
  async applyWork(scenario: string) {
    await this.git("apply", join(FIXTURES, scenario, "workspace.patch"));
    this.backdate();
  }

  /** Dates the files before the recorded sessions. Today's times would say that someone has changed them since. */
  backdate(to = new Date("2025-01-01T00:00:00Z")) {
    const paths = fs.readdirSync(this.dir, { recursive: true, encoding: "utf8" });
    for (const path of [".", ...paths.filter((path) => !/^\.git(?:[\\/]|$)/.test(path))]) {
      fs.lutimesSync(join(this.dir, path), to, to);
    }
  }
}
