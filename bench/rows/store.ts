import { equal, ok } from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { NOTES_REF, STORE_REF, trackingNotesRef, trackingRef } from "../../src/store/layout.ts";
import { MB, type Truth, writeSession } from "../inputs/session.ts";
import { writeStoreStream } from "../inputs/store.ts";
import { compare, type Job } from "../measure.ts";
import { COMMAND, git, handoff, prepare, run, type Site } from "../site.ts";
import { type Row, ratio } from "../table.ts";
import { exportJob, showJob, storedBundle } from "./export.ts";

interface Filled {
  session: Truth;
  store: string;
  notes: string;
}

const WORK = {
  export: "`export`",
  show: "`show`",
  list: "`list`",
  send: "`push`, this side alone",
  push: "`push`, with the remote's work",
};
type Work = keyof typeof WORK;

/** A process that nobody waits for adds nothing to its parent's time, like a server on another machine. */
const UNCOUNTED_RECEIVER = {
  GIT_CONFIG_COUNT: "1",
  GIT_CONFIG_KEY_0: "remote.origin.receivepack",
  GIT_CONFIG_VALUE_0: `sh -c 'exec 3<&0; git receive-pack "$0" <&3 &'`,
};

export const storeRow: Row = {
  name: "store",
  rounds: 7,
  run: (rounds) => {
    const [few, many] = [jobsWith(10), jobsWith(100_000)];
    return (Object.keys(WORK) as Work[]).map((work) => {
      const [base, cost] = compare([few[work], many[work]], rounds);
      const target = work === "push" ? { must: 3 } : { must: 2, aim: 1.3 };
      return ratio(`${WORK[work]}, 100,000 handoffs stored`, cost, ["with 10", base.cpu], target);
    });
  },
};

export function filledStore(count: number): { site: Site; facts: Filled } {
  return prepare(`store-${count}`, (empty) => fill(empty, count));
}

function jobsWith(count: number): Record<Work, Job> {
  const { site, facts } = filledStore(count);
  const reset = (): void => resetStores(site, facts);
  const checkListed = (stdout: string): void => ok(stdout.includes(storedBundle(site).id.slice(0, 8)), stdout);
  const exportAnew = (): void => {
    reset();
    handoff(site, "export");
  };
  const checkPushed = (): void => {
    const added = git(originOf(site), "diff-tree", "-r", "--name-only", facts.store, STORE_REF, "--", "bundles");
    ok(added.endsWith(`${storedBundle(site).id}.yaml`) && !added.includes("\n"), `The push added: ${added}`);
  };
  const push = { site, argv: [...COMMAND, "push", "--yes"], before: exportAnew, check: checkPushed };
  return {
    export: { ...exportJob(site, facts.session), before: reset },
    show: showJob(site, facts.session),
    list: { site, argv: [...COMMAND, "list", "--no-fetch"], check: checkListed },
    send: { ...push, site: { ...site, env: { ...site.env, ...UNCOUNTED_RECEIVER } } },
    push,
  };
}

/** The worst case: the handoffs are in the local store, in the fetched one and on the remote. */
function fill(site: Site, count: number): Filled {
  const stream = join(site.root, "stream");
  const oldest = writeStoreStream(stream, count);
  run(site, ["sh", "-c", 'git fast-import --quiet < "$0"', stream]);
  rmSync(stream);
  equal(JSON.parse(handoff(site, "show", oldest, "--json")).id, oldest);

  git(site, "clone", "--mirror", ".", originOf(site).cwd);
  git(site, "remote", "add", "origin", originOf(site).cwd);
  git(site, "fetch", "origin");
  const [store, notes] = [git(site, "rev-parse", STORE_REF), git(site, "rev-parse", NOTES_REF)];
  return { session: writeSession("claude", site, MB), store, notes };
}

export function originOf(site: Site): Site {
  return { ...site, cwd: join(site.root, "origin.git") };
}

export function resetStores(site: Site, { store, notes }: Filled): void {
  const own = `update ${STORE_REF} ${store}\nupdate ${NOTES_REF} ${notes}\n`;
  const fetched = `update ${trackingRef("origin", STORE_REF)} ${store}\nupdate ${trackingNotesRef("origin")} ${notes}\n`;
  run(site, ["git", "update-ref", "--stdin"], own + fetched);
  run(originOf(site), ["git", "update-ref", "--stdin"], own);
}
