import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { findEntries } from "../../src/store/find.ts";
import { readCarried, readHandoff } from "../../src/store/read.ts";
import { hook, ids, storeOf } from "../store/world.ts";
import { ClaudeSession } from "../support/claude-session.ts";
import { COMMAND, type Folder, type Sandbox } from "../support/sandbox.ts";
import { contents, shell } from "../workspace/support.ts";

/** Stops git while it holds the locks of its Nth change of refs, and kills the command with all that it started. */
const KILL_HOOK = `cat >/dev/null
[ "$1" = prepared ] && [ -n "$KILL_AT" ] || exit 0
echo >>"$HOME/transactions"
[ "$(wc -l <"$HOME/transactions")" -ne "$KILL_AT" ] || kill -9 "-$(cat "$HOME/victim")"`;

/** A share of the time that the command took when it last ran whole, or the number of a change of refs. */
type Moment = { share: number } | { transaction: number } | null;
type Schedule = (command: string) => Moment;

/** Ann hands work to Bob again and again, in the same three repositories, so that whatever a crash leaves piles up. */
export async function crashWorld(sandbox: Sandbox) {
  const ann = await sandbox.repo("ann");
  await shell(ann, "for n in $(seq 40); do echo $n >old$n; done; git add -A; git commit -qm Files");
  const origin = await sandbox.remote(ann);
  const bob = await sandbox.clone(origin, "bob");
  await shell(ann, "git switch -qc topic; echo stashed >>old1; git stash -q");
  await shell(bob, "echo ignored >.git/info/exclude; echo mine >ignored");
  await hook(sandbox.folder("home"), "reference-transaction", KILL_HOOK);
  await ann.git("config", "--global", "core.hooksPath", join(sandbox.home, "hooks"));
  await ann.git("config", "--global", "core.logAllRefUpdates", "always");
  const session = new ClaudeSession(ann);
  const acknowledged = new Map([ann, origin, bob].map((folder) => [folder, new Set<string>()]));
  const durations = new Map<string, number>();
  const kills: string[] = [];
  let rounds = 0;

  /** Kills a command, checks every promise, and runs it again. Gives the result that was acknowledged. */
  async function survive(folder: Folder, args: string[], momentOf: Schedule, checkOwnWork?: () => Promise<void>) {
    const [before, moment] = [await ownWork(folder), momentOf(args[0])];
    let run = await runUntil(folder, args, moment, durations.get(args[0]) ?? 0);
    if (run.killed) {
      kills.push(args[0]);
      const written = args[0] === "push" || args[0] === "forget" ? [folder, origin] : [folder];
      for (const place of written) await checkStore(place, acknowledged.get(place));
      if (checkOwnWork) await checkOwnWork();
      else expect(await ownWork(folder)).toEqual(before);
      run = await runUntil(folder, args, null, 0);
    }
    if (moment === null || !durations.has(args[0])) durations.set(args[0], run.duration);
    expect(run, `${args.join(" ")} after ${JSON.stringify(moment)}: ${run.stdout}`).toMatchObject({ status: 0 });
    return JSON.parse(run.stdout);
  }

  async function round(momentOf: Schedule) {
    const number = ++rounds;
    await shell(
      ann,
      `git reset -q --hard; git clean -qfd; echo ${number} >pushed; git add pushed; git commit -qm Pushed; git push -q origin topic
      for n in $(seq 20); do echo x >>old$n; echo ${number} >new$n; done; git add old2; rm old3*`,
    );
    session.user(`Request number ${number}.`).say("Done.").settle();

    const { id } = await survive(ann, ["export", "--with-changes"], momentOf);
    acknowledged.get(ann).add(id);
    // By its id, since an earlier handoff of this session may have been forgotten.
    await survive(ann, ["push", id], momentOf);
    acknowledged.get(origin).add(id);
    await survive(bob, ["fetch"], momentOf);
    acknowledged.get(bob).add(id);
    await takeOver(id, number % 2 === 0, momentOf);

    // Every other handoff stays, so that `forget` has something to lose.
    const doomed = number % 2 ? id : (await ann.json("export", "--no-session", "--objective", `Slip ${number}`)).id;
    if (doomed !== id) await ann.json("push", doomed);
    for (const expected of acknowledged.values()) expected.delete(doomed);
    await survive(ann, ["forget", doomed, "--push"], momentOf);
    for (const [place, ...reach] of [
      [ann, "--all", "--reflog"],
      [origin, "--all"],
    ]) {
      expect(await place.git("rev-list", "--objects", ...reach)).not.toMatch(`Z-${doomed}`);
      expect(await place.git("log", "-p", "refs/notes/handoff")).not.toContain(doomed);
      await checkStore(place, acknowledged.get(place));
    }
  }

  /** Either from another branch, or on the same one with edits of Bob's own. The base has to be fetched. */
  async function takeOver(id: string, hasEdits: boolean, momentOf: Schedule) {
    await shell(bob, "git reset -q --hard; git clean -qfd");
    await shell(bob, hasEdits ? "echo mine >>README.md; echo mine >staged; git add staged" : "git switch -q main");
    const before = contents(bob.dir, ".git");
    const own = Object.fromEntries(
      ["ignored", "README.md", ...(hasEdits ? ["staged"] : [])].map((name) => [name, before[name]]),
    );
    const checkOwnWork = async () => {
      expect(contents(bob.dir, ".git")).toMatchObject(own);
      expect(await bob.git("ls-files", "staged")).toBe(hasEdits ? "staged" : "");
    };
    await survive(bob, ["resume", id, "--apply"], momentOf, checkOwnWork);
    expect(contents(bob.dir, ".git")).toEqual({ ...contents(ann.dir, ".git"), ...own });
    expect(await bob.git("branch", "--show-current")).toBe("topic");
    // No lock is left in the way of Bob's own git either.
    await bob.git("fetch", "-q");
  }

  return { round, kills };
}

async function runUntil(folder: Folder, args: string[], moment: Moment, duration: number) {
  const { home, env } = folder.sandbox;
  fs.writeFileSync(join(home, "transactions"), "");
  const start = performance.now();
  const child = spawn(process.execPath, [COMMAND, ...args, "--json"], {
    cwd: folder.dir,
    env: { ...env, KILL_AT: String(moment?.transaction ?? "") },
    detached: true,
  });
  fs.writeFileSync(join(home, "victim"), String(child.pid));
  const timer = moment?.share && setTimeout(() => process.kill(-child.pid, "SIGKILL"), duration * moment.share);
  child.on("exit", () => clearTimeout(timer));
  const [[status, signal], stdout, stderr] = await Promise.all([
    once(child, "exit"),
    ...[child.stdout, child.stderr].map(async (stream) => (await stream.toArray()).join("")),
  ]);
  return { status, stdout, stderr, killed: signal === "SIGKILL", duration: performance.now() - start };
}

async function ownWork(folder: Folder) {
  return {
    files: contents(folder.dir, ".git"),
    index: fs.readFileSync(join(folder.dir, ".git/index"), "hex"),
    refs: await folder.git("for-each-ref", "--format=%(HEAD) %(refname) %(objectname)", "refs/heads", "refs/stash"),
  };
}

/**
 * fsck lists the objects before it reads the refs, so it calls a commit missing that arrives in between. A fetch that
 * outlives the kill can bring one.
 */
async function fsckAtRest(folder: Folder) {
  for (;;) {
    const refs = await folder.git("for-each-ref");
    const result = await folder.run("git", ["fsck", "--strict", "--no-dangling"]);
    if (refs === (await folder.git("for-each-ref"))) return result;
  }
}

/** Every acknowledged handoff is there, and each that is there is whole. */
async function checkStore(folder: Folder, acknowledged: Set<string>) {
  expect(await fsckAtRest(folder)).toMatchObject({ status: 0, stdout: "" });
  const store = await storeOf(folder);
  const entries = await findEntries(store, { all: true });
  expect(ids(entries)).toEqual(expect.arrayContaining([...acknowledged]));
  for (const entry of entries) {
    const { changes } = (await readHandoff(store, entry)).bundle.workspace;
    if (changes) expect(await readCarried(store, entry, changes)).toHaveProperty("patch");
  }
  expect([...store.skipped.values()]).toEqual([]);
}
