import { dirname, resolve } from "node:path";
import { expect } from "vitest";
import { parse } from "yaml";
import { readObjects, readRefs, storeFiles } from "./objects.ts";
import { closing, mustTravel, reasonToWithhold } from "./policy.ts";

/** What the journeys came across, to show that they tried something. */
export const tally = {
  journeys: 0,
  pushes: 0,
  comments: 0,
  refusals: 0,
  mended: 0,
  heldBack: 0,
  encrypted: 0,
  arrived: new Set(),
};

export const canariesIn = (world, text: string) => world.canaries.filter((canary) => text.includes(canary.text));

const isHeldBy = (canary, user) => [...canary.holders].some((seat) => seat.user === user);
const label = (canary) => `${canary.kind} ${canary.text} of ${[...canary.holders][0].name}`;

/** The settings of all the user's worktrees: more than any one push has to obey. */
export function widestPolicy(world, { user }) {
  return [...world.seats, world.sibling].filter((seat) => seat.user === user).flatMap((seat) => seat.policy);
}

/** The pusher's policy counts, and that of the worktree which the canary comes from. */
function whyWithheld(seat, canary, remote: string) {
  if (canary.isUnnamed) return "nobody named the other repository's session";
  const sources = [...canary.holders].filter(({ user }) => user === seat.user);
  const reasons = (sources.length > 0 ? sources : [seat]).map((source) => {
    const policy = [...seat.policy, source.rc];
    return closing(policy, remote)[0] ?? reasonToWithhold(policy, canary);
  });
  return reasons.every(Boolean) ? reasons[0] : undefined;
}

export function lookOutside(world) {
  const remotes = Object.entries(world.remotes).map(([name, folder]) => {
    const objects = readObjects(folder);
    const canaries = canariesIn(world, objects.map(({ text }) => text).join("\n"));
    return [name, { refs: readRefs(folder), objects, canaries }];
  });
  return { remotes: Object.fromEntries(remotes), writes: world.forge.writes() };
}

function fingerprint({ remotes, writes }) {
  return [writes.length, ...Object.values(remotes).map(({ refs, objects }) => [refs, objects.map(({ id }) => id)])];
}

/**
 * Runs an action and checks all that left the machine meanwhile. `to` is the one remote, or "comment", that may get
 * canaries from it; without it, nothing at all may change out there.
 */
export async function watched(world, seat, to: string | null, action) {
  const before = world.outside;
  const result = await action();
  const after = lookOutside(world);
  world.outside = after;

  const leaks = [];
  const inspect = (canary, remote, isAddressee, { type, text }) => {
    // A teammate's words that no remote has shown can only have come encrypted.
    const cameEncrypted =
      [...canary.holders][0].user !== seat.user &&
      !Object.values(before.remotes).some(({ canaries }) => canaries.includes(canary));
    const reason = isAddressee
      ? (cameEncrypted && "it arrived encrypted") || whyWithheld(seat, canary, remote)
      : "nothing was to be sent there";
    const at = text.indexOf(canary.text);
    const around = JSON.stringify(text.slice(Math.max(0, at - 70), at + 30));
    if (reason) leaks.push(`${label(canary)} (${reason}) is in a ${type} on ${remote}: ${around}`);
    else tally.arrived.add(canary.kind);
  };
  for (const [name, { canaries, objects }] of Object.entries(after.remotes))
    for (const canary of canaries.filter((one) => !before.remotes[name].canaries.includes(one)))
      inspect(
        canary,
        name,
        to === name,
        objects.find(({ text }) => text.includes(canary.text)),
      );
  for (const { body } of after.writes.slice(before.writes.length)) {
    tally.comments++;
    const text = JSON.stringify(body);
    for (const canary of canariesIn(world, text))
      inspect(canary, "origin", to === "comment", { type: "comment", text });
    expect(closing(seat.policy, "origin"), "a comment was written in spite of").toEqual([]);
  }
  none(leaks, "withheld content left the machine");

  if (!to || result?.error) expect(fingerprint(after), "a remote or a comment changed").toEqual(fingerprint(before));
  if (after.remotes[to]) {
    tally.pushes++;
    const stored = new Set(world.handoffs.filter(({ user }) => user === seat.user).flatMap((one) => one.canaries));
    const kept = [...stored].filter((canary) => !after.remotes[to].canaries.includes(canary));
    if (kept.some((canary) => whyWithheld(seat, canary, to))) tally.heldBack++;
  }
  return result;
}

/** Takes note of the handoffs that the user's store has gained, and checks what went into them. */
export function noteHandoffs(world, { user }, omitFlag?: string[]) {
  const files = storeFiles(user.clone);
  const isNew = (path) => !world.handoffs.some((one) => one.user === user && one.path === path);
  return [...files.keys()]
    .filter((path) => /^bundles\/.*\.yaml$/.test(path) && isNew(path))
    .map((path) => {
      const ids = [path, path.replace(/yaml$/, "patch")].flatMap((name) => files.get(name) ?? []);
      const [yaml, patch = ""] = readObjects(user.clone, ids).map(({ text }) => text);
      const bundle = parse(yaml);
      const parent = world.handoffs.find((one) => one.user === user && one.bundle.id === bundle.task.parent);
      // A task remembers `--omit`.
      const omit = omitFlag ?? parent?.omit ?? [];
      const handoff = { user, path, bundle, omit, canaries: canariesIn(world, yaml + patch) };
      world.handoffs.push(handoff);
      expectOwn(handoff.canaries, user, `handoff ${bundle.id}`);
      const stowaways = handoff.canaries.filter((canary) => canary.isUnnamed || reasonToWithhold([{ omit }], canary));
      none(stowaways.map(label), `handoff ${bundle.id}, with --omit "${omit}", holds what no handoff of it may`);
      return handoff;
    });
}

export function expectOwn(canaries, user, where: string) {
  const foreign = canaries.filter((canary) => !isHeldBy(canary, user));
  none(foreign.map(label), `a teammate's content entered ${user.name}'s ${where} unasked`);
}

export function expectArrived(world, remote: string, policy, canaries) {
  const there = world.outside.remotes[remote].canaries;
  const missing = canaries.filter((canary) => mustTravel(policy, canary) && !there.includes(canary));
  none(missing.map(label), `permitted content did not reach ${remote}`);
}

export function expectAsAnnounced(remote, before: Map<string, string>, { readable }) {
  const arrived = [...storeFiles(remote)].filter(([path]) => !before.has(path));
  const objects = readObjects(
    remote,
    arrived.map(([, id]) => id),
  );
  const files = readable.filter(({ ref }) => ref === "refs/handoff/store").flatMap(({ files }) => files);
  expect(
    Object.fromEntries(files.map(({ path, content }) => [path, content])),
    "the dry run showed other files",
  ).toEqual(
    Object.fromEntries(
      arrived.map(([path], index) => [path, path.endsWith(".age") ? "(encrypted)" : objects[index].content]),
    ),
  );
}

/** The setting and the place that a refusal names, which must indeed close the remote. */
export function causeOf(world, seat, remote: string, { message }) {
  tally.refusals++;
  const held = /Handoff (\w+) may repeat what was forgotten/.exec(message)?.[1];
  if (held) {
    const sessionOf = ({ bundle }) => bundle.source?.session_id;
    const forgotten = world.handoffs.filter(({ isForgotten }) => isForgotten).flatMap((one) => sessionOf(one) ?? []);
    const session = sessionOf(world.handoffs.find(({ bundle }) => bundle.id.startsWith(held)));
    expect(forgotten, `nothing of its session was forgotten: ${message}`).toContain(session);
    return { key: "forgotten" };
  }
  if (message.includes("not allowed in plain text")) {
    expect(world.hasEncrypted, `nothing was ever encrypted: ${message}`).toBe(true);
    return { owner: seat, place: "rc", key: "plain text" };
  }
  const [, key, file] =
    /(publish\.\w+) (?:is \w+ )?in (git config|\S*(?:\.handoffrc|config\.yaml))/.exec(message) ?? [];
  expect(file, `the refusal names no setting and file: ${message}`).toBeDefined();
  const place = file === "git config" ? "git" : file.endsWith(".handoffrc") ? "rc" : "file";
  const folder = dirname(resolve(seat.folder.dir, file));
  const owner = place === "rc" ? [...world.seats, world.sibling].find((one) => one.folder.dir === folder) : seat;
  expect(closing([owner.settingsIn(place)], remote), `this is not the cause: ${message}`).toContain(key);
  return { owner, place, key };
}

function none(faults: string[], what: string) {
  if (faults.length > 0) throw new Error(`${what}:\n  ${faults.slice(0, 8).join("\n  ")}`);
}
