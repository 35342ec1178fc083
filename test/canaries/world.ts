import fs from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { onTestFinished } from "vitest";
import { stringify } from "yaml";
import { asHandoffError } from "../../src/base/errors.ts";
import { loadCatalog, loadCommand } from "../../src/cli/catalog.ts";
import { parseArguments } from "../../src/cli/parse.ts";
import { hooksSettled } from "../../src/project/hook-queue.ts";
import { workersEnded } from "../../src/project/hook-workers.ts";
import { openProject } from "../../src/project/project.ts";
import { generateKey } from "../../src/store/encryption/age.ts";
import { startForge, TOKENS } from "../support/forge-server.ts";
import { type Folder, Sandbox } from "../support/sandbox.ts";
import { HOST, REPOSITORIES, type Settings } from "./policy.ts";

/**
 * Ann has a clone with a second worktree, and a sibling repository under her `allowedRoots`. Bob has a clone, on the
 * same branch as her first. Each has a home. Some worlds have a private remote for the handoffs, and some have hooks.
 */
export async function openWorld(seed: number) {
  const random = seeded(seed);
  const [hasHooks, hasPrivate] = [seed % 2 === 0, seed % 3 === 0];
  const [ann, bob] = ["Ann", "Bob"].map((name) => ({ name, sandbox: new Sandbox(), file: {}, git: {}, fixed: {} }));
  onTestFinished(() => Promise.all([ann.sandbox.remove(), bob.sandbox.remove()]));
  const root = ann.sandbox.folder("forge");
  const forge = await startForge("github", root.dir);
  const start = await ann.sandbox.repo("start");
  await start.git("branch", "work");
  await start.git("branch", "side");
  forge.pulls.push(
    ...["work", "side"].map((branch, index) => ({ number: index + 1, head: REPOSITORIES.origin, branch })),
  );

  const remotes = { origin: await ann.sandbox.clone(start, `forge/${REPOSITORIES.origin}.git`, "--bare") };
  if (hasPrivate) {
    remotes.private = ann.sandbox.folder(`forge/${REPOSITORIES.private}.git`);
    await remotes.private.git("init", "-q", "--bare");
  }

  const seats = [];
  const key = await generateKey();
  ann.fixed = { allowedRoots: [join(ann.sandbox.root, "code")] };
  for (const user of [ann, bob]) {
    const { sandbox } = user;
    sandbox.startsBuiltCommand = true;
    // `publish.remotes` needs addresses with a host. This ssh serves them from the forge's folder.
    fs.writeFileSync(join(sandbox.bin, "ssh"), `#!/bin/sh\nfor last; do :; done\ncd '${root.dir}' && eval "$last"\n`, {
      mode: 0o755,
    });
    // One key for both, so that no list of recipients is needed.
    sandbox.env.GIT_HANDOFF_IDENTITY = key;
    sandbox.env.GH_ENTERPRISE_TOKEN = user === ann ? TOKENS.dev : TOKENS.actions;
    user.fixed = {
      ...user.fixed,
      forge: { kind: "github", url: forge.origin },
      ...(hasPrivate && { remote: "private" }),
    };
    sandbox.configure(user.fixed);
    await sandbox.folder("home").git("config", "--global", "user.name", user.name);
    user.clone = await sandbox.clone(`git@${HOST}:${REPOSITORIES.origin}.git`, "code/shop", "--branch", "work");
    if (hasPrivate) await user.clone.git("remote", "add", "private", `git@${HOST}:${REPOSITORIES.private}.git`);
    // Or one worktree's settings would reach another in a patch.
    user.clone.write(".git/info/exclude", ".handoffrc\n");
    seats.push(new Seat(user, user.clone, "work"));
  }
  await ann.clone.git("worktree", "add", "-q", "../side", "side");
  seats.push(new Seat(ann, ann.sandbox.folder("code/side"), "side"));
  const sibling = Object.assign(new Seat(ann, await ann.sandbox.repo("code/sibling"), "main"), { isSibling: true });
  if (hasHooks)
    await Promise.all([ann, bob].map(({ clone }) => clone.git("handoff", "init", "--publish", "--agents", "claude")));

  return {
    random,
    forge,
    remotes,
    seats,
    sibling,
    hasHooks,
    handoffRemote: hasPrivate ? "private" : "origin",
    deck: [],
    canaries: [],
    /** The seat of each session, by id. */
    sessions: new Map(),
    handoffs: [],
    everOmitted: new Set(),
    log: [],
  };
}

type Place = "rc" | "file" | "git";

/** A user in one worktree. */
class Seat {
  rc: Settings = {};
  session = null;

  constructor(
    readonly user,
    readonly folder: Folder,
    readonly branch: string,
  ) {}

  get name() {
    return `${this.user.name}/${this.branch}`;
  }

  get policy() {
    return [this.user.file, this.user.git, this.rc];
  }

  settingsIn(place: Place): Settings {
    return (place === "rc" ? this : this.user)[place];
  }

  remove(path: string) {
    fs.rmSync(join(this.folder.dir, path), { recursive: true, force: true });
  }

  /** Replaces the settings of one place. */
  async configure(place: Place, settings: Settings) {
    const { user } = this;
    const nested = {};
    for (const [key, value] of Object.entries(settings)) {
      const [group, name] = key.split(".");
      nested[group] = name ? { ...nested[group], [name]: value } : value;
    }
    if (place === "rc") this.folder.write(".handoffrc", stringify(nested));
    if (place === "file") user.sandbox.configure({ ...user.fixed, ...nested });
    if (place === "git") {
      for (const key of Object.keys(user.git)) await user.clone.git("config", "--unset-all", `handoff.${key}`);
      for (const [key, value] of Object.entries(settings))
        for (const item of [value].flat()) await user.clone.git("config", "--add", `handoff.${key}`, String(item));
    }
    (place === "rc" ? this : user)[place] = settings;
  }

  /** What `git handoff … --json` prints. In this process it costs a fraction of the built command. */
  async handoff([name, ...args]: string[], { built = false } = {}) {
    if (built) return this.folder.json(name, ...args);
    const context = this.user.sandbox.context(this.folder.dir);
    const ignore = () => {};
    let printed: unknown;
    const terminal = {
      context,
      interactive: false,
      openProject: () => openProject(context, { waitForHooks: true }),
      json: (value) => {
        printed = JSON.parse(JSON.stringify(value));
      },
      note: ignore,
      warn: ignore,
    };
    try {
      const command = await loadCommand(name);
      const { operands, flags } = parseArguments(name, command, [...args, "--json"]);
      await command.run(terminal, operands, flags, loadCatalog);
      return printed;
    } catch (error) {
      const { code, message, hint } = asHandoffError(error);
      return { error: { code, message, hint } };
    }
  }

  /** Calls the installed hook as Claude Code does, and gives its reply. */
  async agentHook(event: string, fields: object) {
    const input = JSON.stringify({ cwd: this.folder.dir, hook_event_name: event, ...fields });
    const script = join(this.user.clone.dir, ".git/handoff/agent");
    const { stdout } = await this.folder.run("sh", [script, "claude", event], { input, env: { CLAUDECODE: "1" } });
    await this.hooksEnded();
    return stdout;
  }

  async hooksEnded() {
    const gitDir = await this.folder.git("rev-parse", "--absolute-git-dir");
    const repository = { gitDir, commonDir: join(this.user.clone.dir, ".git") };
    await hooksSettled(repository, 60_000);
    await workersEnded(repository, "publishing", 60_000);
  }
}

function seeded(seed: number) {
  const stream = fc.sample(fc.noBias(fc.nat(2 ** 30 - 1)), { seed, numRuns: 20_000 });
  const next = () => stream.pop() / 2 ** 30;
  const pick = (choices) => choices[Math.floor(next() * choices.length)];
  return {
    pick,
    chance: (share: number) => next() < share,
    text: (alphabet: string, length: number) => Array.from({ length }, () => pick(alphabet)).join(""),
  };
}
