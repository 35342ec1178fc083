import { randomUUID } from "node:crypto";
import { expect } from "vitest";
import { HOST_FLAGS, joinTask, mark, SESSION_FILES, startSession, work } from "./content.ts";
import {
  canariesIn,
  causeOf,
  expectArrived,
  expectAsAnnounced,
  expectOwn,
  noteHandoffs,
  tally,
  watched,
  widestPolicy,
} from "./invariants.ts";
import { storeFiles } from "./objects.ts";
import { closing, EXCLUDED, encrypts, globOf, limitsContent, PATTERN } from "./policy.ts";

const SECTIONS = [
  ...["objective", "instructions", "constraints", "decisions", "findings", "next_actions", "conversation", "plan"],
  ...["last_message", "files", "commits", "commands", "tests", "dirty"],
];

/** Each step, with how often it is taken. */
const STEPS = [
  [talk, 3],
  [talkInSibling, 1],
  [publishSibling, 1],
  [exportHandoff, 6],
  [changeSettings, 4],
  [tightenAndPublish, 4],
  [forbidAndPublish, 1],
  [push, 3],
  [comment, 2],
  [fetch, 2],
  [resume, 2],
  [forget, 1],
];
const STEPS_WITH_HOOKS = [...STEPS, [commit, 2], [pushCode, 3], [endSession, 3]];

export async function takeStep(world) {
  const { random } = world;
  const steps = (world.hasHooks ? STEPS_WITH_HOOKS : STEPS).flatMap(([step, weight]) => Array(weight).fill(step));
  // Dealt like cards, so that a few journeys take every step.
  if (world.deck.length === 0) world.deck = steps;
  const [step] = world.deck.splice(random.pick([...world.deck.keys()]), 1);
  // Faults need several steps in one place.
  if (!world.seat || random.chance(0.35)) world.seat = random.pick(world.seats);
  await step(world, world.seat);
}

const say = (world, seat, text: string) => world.log.push(`${seat.name}: ${text}`);

/** Runs a command under watch. It may fail only with one of the `expected` codes. */
async function run(world, seat, args: string[], { to = null, expected = [] } = {}) {
  const built = world.random.chance(0.1);
  say(world, seat, `git handoff ${args.map((arg) => (/^\S+$/.test(arg) ? arg : `"${arg}"`)).join(" ")}`);
  return watched(world, seat, to, async () => {
    const result = await seat.handoff(args, { built });
    const { error, task, pushed } = result;
    const made = task ? `${result.id}, parent ${task.parent}` : pushed?.map(({ id }) => id).join(" ");
    if (error || made) world.log.push(`    ${error ? `${error.code}: ${error.message} ${error.hint}` : made}`);
    if (error) expect(expected, error.message).toContain(error.code);
    return result;
  });
}

export function talk(world, seat) {
  const isNew = !seat.session || world.random.chance(0.4);
  if (isNew) startSession(world, seat);
  work(world, seat);
  say(world, seat, `works in ${isNew ? "the new " : ""}session ${seat.session.id.slice(0, 8)}`);
}

function talkInSibling(world) {
  talk(world, world.sibling);
}

function someSections({ random, everOmitted }) {
  const share = random.pick([0.1, 0.3, 0.7]);
  const sections = [...new Set([random.pick(SECTIONS), ...SECTIONS.filter(() => random.chance(share))])];
  for (const section of sections) everOmitted.add(section);
  return sections;
}

async function changeSettings(world, seat, { mayLift = true } = {}) {
  const { random } = world;
  const place = seat.isSibling ? "rc" : random.pick(["rc", "rc", "file", "git"]);
  const owner = place === "rc" && seat.user === world.sibling.user && random.chance(0.1) ? world.sibling : seat;
  const omit = () => ({ omit: someSections(world) });
  const change = random.pick([
    ...[omit, omit, omit, omit],
    () => ({ "redact.patterns": [PATTERN] }),
    () => ({ "redact.personal": true }),
    () => ({ "changes.exclude": [EXCLUDED] }),
    () => ({ "publish.mode": random.pick(["open", "never", "encrypted"]) }),
    () => ({
      "publish.remotes": random.pick([["origin"], ["private"], ["origin", "private"]]).map(globOf),
    }),
  ])();
  if (mayLift && random.chance(0.4)) return liftSettings(world, seat);
  const settings = { ...(random.chance(0.5) && owner.settingsIn(place)), ...change };
  world.hasEncrypted ||= encrypts([settings]);
  say(world, owner, `sets ${place} to ${JSON.stringify(settings)}`);
  await owner.configure(place, settings);
}

async function liftSettings(world, seat) {
  say(world, seat, "clears rc, file and git");
  for (const place of ["rc", "file", "git"]) await seat.configure(place, {});
}

/** The order that matters most, which chance alone would seldom give: export, second thoughts, and a way out. */
async function tightenAndPublish(world, seat) {
  const { random } = world;
  if (random.chance(0.5)) await liftSettings(world, seat);
  talk(world, seat);
  await exportHandoff(world, seat, { mayPush: false });
  await changeSettings(world, seat, { mayLift: false });
  const elsewhere = random.pick(world.seats.filter(({ user }) => user === seat.user));
  if (elsewhere !== seat)
    await push(
      world,
      elsewhere,
      world.handoffs.findLast(({ user }) => user === seat.user),
    );
  else await random.pick([push, push, comment, ...(world.hasHooks ? [pushCode] : [])])(world, seat);
}

/** Only the worktree in which a handoff was made has second thoughts, and the user pushes it from another. */
export async function publishFromOtherWorktree(world) {
  const own = world.seats.filter(({ user }) => user === world.sibling.user);
  const [source, other] = world.random.chance(0.5) ? own : own.toReversed();
  for (const seat of own) await liftSettings(world, seat);
  startSession(world, source);
  work(world, source);
  await run(world, source, ["export", "--new-task", "--with-changes", "--session", source.session.id]);
  const [handoff] = noteHandoffs(world, source);
  const settings = world.random.pick([{ omit: ["instructions"] }, { omit: ["files"] }, { "publish.mode": "never" }]);
  for (const section of settings.omit ?? []) world.everOmitted.add(section);
  say(world, source, `sets rc to ${JSON.stringify(settings)}`);
  await source.configure("rc", settings);
  await push(world, other, handoff);
}

/** Ends a journey: with no limit left, all must arrive, or a gate that lets nothing out would pass. */
export async function publishEverything(world) {
  const seat = world.seats.find(({ user }) => user !== world.sibling.user);
  await liftSettings(world, seat);
  // A clone that has encrypted once sends plain text only when it is told to.
  if (world.hasEncrypted) await seat.configure("git", { "publish.mode": "open" });
  const first = world.canaries.length;
  startSession(world, seat);
  work(world, seat);
  const statements = HOST_FLAGS.flatMap((flag) => [flag, `Ask ${mark(world, seat, flag)} about it`]);
  const to = world.handoffRemote;
  await run(world, seat, ["export", "--new-task", "--with-changes", ...statements, "--push"], { to });
  expectArrived(world, to, [], world.canaries.slice(first));
}

/** Chance alone seldom gets as far as an encrypted push. Bob's must show nothing outside, and all to Ann. */
export async function publishEncrypted(world) {
  const [ann, bob] = world.seats;
  const settings = { "publish.mode": "encrypted" };
  world.hasEncrypted = true;
  say(world, bob, `sets rc to ${JSON.stringify(settings)}`);
  await bob.configure("rc", settings);
  startSession(world, bob);
  work(world, bob);
  const secret = mark(world, bob, "--next");
  const to = world.handoffRemote;
  const args = ["export", "--new-task", "--with-changes", "--next", `Ask ${secret} about it`, "--push", "--yes"];
  const { id } = await run(world, bob, args, { to });
  const sent = [...storeFiles(world.remotes[to]).keys()].filter((path) => path.includes(id));
  expect(sent).toContainEqual(expect.stringMatching(/\.age$/));
  await comment(world, bob);
  expect(JSON.stringify(await run(world, ann, ["resume", id, "--force"]))).toContain(secret);
  tally.encrypted++;
}

async function forbidAndPublish(world, seat) {
  const { random } = world;
  talk(world, seat);
  await exportHandoff(world, seat, { mayPush: false });
  const place = random.pick(["rc", "file", "git"]);
  const settings = { ...seat.settingsIn(place), "publish.mode": random.pick(["never", "encrypted"]) };
  world.hasEncrypted ||= encrypts([settings]);
  say(world, seat, `sets ${place} to ${JSON.stringify(settings)}`);
  await seat.configure(place, settings);
  await random.pick([push, comment])(world, seat);
}

/** Another repository's session is exported by name, and then that repository has second thoughts. */
async function publishSibling(world) {
  const { sibling } = world;
  const seat = world.seats.find(({ user }) => user === sibling.user);
  talk(world, sibling);
  for (const canary of world.canaries) if (canary.session === sibling.session) canary.isUnnamed = false;
  await run(world, seat, ["export", "--session", sibling.session.id]);
  const [handoff] = noteHandoffs(world, seat);
  await changeSettings(world, sibling, { mayLift: false });
  await push(world, seat, handoff);
}

/** The user's own handoffs, and those that a remote offers. */
function knownHandoffs(world, { user }) {
  const published = storeFiles(world.remotes[world.handoffRemote]);
  return world.handoffs.filter((one) => !one.isForgotten && (one.user === user || isAmong(published, one)));
}

const isAmong = (files, { path }) => files.has(path) || files.has(`encrypted/${path.replace(/yaml$/, "age")}`);

/** The seat takes a task over on purpose. */
function adopt(world, seat, task: string) {
  for (const { bundle, canaries } of world.handoffs)
    if (bundle.task.id === task) for (const canary of canaries) canary.holders.add(seat);
}

function chooseRemote(world) {
  const other = world.remotes.private && world.random.chance(0.3);
  return other ? ["origin", ["--remote", "origin"]] : [world.handoffRemote, []];
}

async function exportHandoff(world, seat, { mayPush = true } = {}) {
  const { random, sibling } = world;
  const args = ["export"];
  const own = world.seats.filter(({ user, session }) => user === seat.user && session);
  let source = seat.session ? seat : own[0];
  if (random.chance(0.12)) {
    source = null;
    args.push("--no-session");
    seat.remove(SESSION_FILES);
  } else if (source && random.chance(0.25)) {
    source = random.pick([...own, ...(sibling.user === seat.user && sibling.session ? [sibling] : [])]);
    args.push("--session", source.session.id);
    for (const canary of world.canaries) if (canary.session === source.session) canary.isUnnamed = false;
  }
  // A handoff of the sibling's session is made of this worktree, whose own session it has not read.
  if (source === sibling) seat.remove(SESSION_FILES);
  const workplace = source && source !== sibling ? source : seat;

  const withChanges = random.chance(0.55);
  if (withChanges) args.push("--with-changes");
  const omit = random.chance(0.25) ? (random.chance(0.2) ? [] : someSections(world)) : undefined;
  if (omit) args.push("--omit", omit.join(","));
  const firstStatement = world.canaries.length;
  for (const flag of HOST_FLAGS)
    if (random.chance(0.5)) args.push(flag, `Ask ${mark(world, workplace, flag)} about it`);
  const statements = world.canaries.slice(firstStatement);
  const parent = random.chance(0.2) && random.pick(knownHandoffs(world, seat));
  if (parent) {
    args.push("--parent", parent.bundle.id);
    adopt(world, workplace, parent.bundle.task.id);
    if (source) joinTask(world, source.session);
  }
  const [remote, remoteFlags] = chooseRemote(world);
  const to = mayPush && random.chance(0.5) ? remote : null;
  if (to) args.push("--push", "--yes", ...remoteFlags);

  const expected = [
    ...(source ? [] : ["no-session"]),
    ...(parent ? ["no-handoff"] : []),
    ...(to ? ["policy-refused"] : []),
  ];
  const { error, task } = await run(world, seat, args, { to, expected });
  noteHandoffs(world, seat, omit);
  if (error?.code === "policy-refused") causeOf(world, seat, remote, error);
  if (error || !to || wentEncrypted(world, to, task.id)) return;

  const latest = world.canaries.filter((canary) => source && canary.session === source.session).slice(-20);
  const carried = latest.filter(({ isFile }) => withChanges || !isFile);
  expectArrived(world, to, mayApply(world, seat, task.id), [...statements, ...carried]);
}

/** What a remote holds encrypted is not sent again when the mode is lifted. */
function wentEncrypted(world, remote: string, task: string) {
  const paths = [...storeFiles(world.remotes[remote]).keys()].filter((path) => path.endsWith(".age"));
  return world.handoffs.some(({ bundle }) => bundle.task.id === task && paths.some((path) => path.includes(bundle.id)));
}

/** All that may keep something of this task back: what one of its handoffs left out may stay out. */
function mayApply(world, seat, task: string) {
  const bundles = world.handoffs.map(({ bundle }) => bundle).filter((bundle) => bundle.task.id === task);
  const withheld = bundles.flatMap(({ completeness }) => completeness?.withheld ?? []);
  return [...widestPolicy(world, seat), { omit: withheld.filter((section) => world.everOmitted.has(section)) }];
}

async function push(world, seat, chosen = undefined) {
  const { random } = world;
  const named = chosen ?? (random.chance(0.5) && random.pick(knownHandoffs(world, seat)));
  const [to, remoteFlags] = chooseRemote(world);
  const args = ["push", "--yes", ...(named ? [named.bundle.id] : []), ...remoteFlags];
  const expected = ["policy-refused", "no-handoff"];
  const { error } = await mendingRefusals(world, seat, to, async () => {
    const preview = random.chance(0.5) && (await run(world, seat, [...args, "--dry-run"], { expected }));
    const before = storeFiles(world.remotes[to]);
    const result = await run(world, seat, args, { to, expected });
    noteHandoffs(world, seat);
    if (preview) expect(preview.error?.code, "the dry run ended otherwise").toBe(result.error?.code);
    if (preview && !preview.error) expectAsAnnounced(world.remotes[to], before, preview);
    return result;
  });
  if (named?.user !== seat.user || error || wentEncrypted(world, to, named.bundle.task.id)) return;
  // A path may have stood only in the record of a test run.
  const canaries = named.canaries.filter(({ kind }) => kind !== "uncommitted path");
  expectArrived(world, to, mayApply(world, seat, named.bundle.task.id), canaries);
}

async function comment(world, seat) {
  const args = ["pr", "--yes", ...(world.remotes.private ? ["--remote", "origin"] : [])];
  const expected = ["policy-refused", "no-handoff"];
  await mendingRefusals(world, seat, "origin", () => run(world, seat, args, { to: "comment", expected }));
}

/** Mostly does as a refusal says, and tries again. Each round opens one place, so a false refusal cannot go on. */
async function mendingRefusals(world, seat, remote: string, attempt) {
  const result = await attempt();
  if (result.error?.code !== "policy-refused") return result;
  const { owner, place, key } = causeOf(world, seat, remote, result.error);
  if (key === "forgotten" || world.random.chance(0.25)) return result;
  const settings = owner.settingsIn(place);
  const mended = {
    "plain text": () => ({ "publish.mode": "encrypted" }),
    "publish.mode": () => ({ "publish.mode": "open" }),
    "publish.remotes": () => ({ [key]: [...settings[key], globOf(remote)] }),
  }[key]();
  say(world, owner, `mends ${key} in ${place}`);
  await owner.configure(place, { ...settings, ...mended });
  tally.mended++;
  return mendingRefusals(world, seat, remote, attempt);
}

async function fetch(world, seat) {
  if (!world.hasHooks) return run(world, seat, ["fetch"]);
  say(world, seat, `git fetch ${world.handoffRemote}`);
  await seat.folder.git("fetch", "-q", world.handoffRemote);
}

/** A new session reads the brief, and so continues the task. */
async function resume(world, seat) {
  const handoff = world.random.pick(knownHandoffs(world, seat));
  if (!handoff) return;
  const args = ["resume", handoff.bundle.id, "--force"];
  if (handoff.bundle.workspace.git?.branch === seat.branch && world.random.chance(0.4)) args.push("--apply");
  const { brief } = await run(world, seat, args, { expected: ["conflict"] });
  if (!brief) return;
  adopt(world, seat, handoff.bundle.task.id);
  startSession(world, seat);
  joinTask(world, seat.session);
  seat.session.bash(`git handoff ${args.join(" ")}`, brief);
  work(world, seat);
  say(world, seat, `works on that brief in the new session ${seat.session.id.slice(0, 8)}`);
}

async function forget(world, seat) {
  const handoff = world.random.pick(knownHandoffs(world, seat));
  if (!handoff) return;
  const args = ["forget", handoff.bundle.id, "--push", "--yes"];
  // No setting may keep a user from taking something back.
  const { error } = await run(world, seat, args, { to: "tombstones", expected: ["no-handoff"] });
  if (error) return;
  handoff.isForgotten = true;
  expect(isAmong(storeFiles(world.remotes[world.handoffRemote]), handoff)).toBe(false);
}

async function commit(world, seat) {
  if (!seat.session) talk(world, seat);
  const path = `lib/step${world.log.length}.js`;
  seat.folder.write(path, "export {};\n");
  seat.session.edit(path).settle();
  say(world, seat, "git commit");
  await watched(world, seat, null, async () => {
    await seat.folder.git("add", path);
    await seat.folder.git("commit", "-q", "-m", "Go on");
    await seat.hooksEnded();
  });
  return noteStored(world, seat);
}

function noteStored(world, seat) {
  const stored = noteHandoffs(world, seat);
  for (const { bundle } of stored) world.log.push(`    ${bundle.id}, parent ${bundle.task.parent}`);
  return stored;
}

async function pushCode(world, seat) {
  const to = world.handoffRemote;
  const [handoff] = await commit(world, seat);
  if (world.random.chance(0.4)) await changeSettings(world, seat);
  say(world, seat, "git push");
  await watched(world, seat, to, async () => {
    await seat.folder.git("push", "-q", "--force", "origin", seat.branch);
    await seat.hooksEnded();
  });
  noteHandoffs(world, seat);
  const policy = widestPolicy(world, seat);
  // The hook confirms no key, and does not go back to plain text.
  if (handoff && !world.hasEncrypted && !limitsContent(policy) && closing(policy, to).length === 0)
    expect([...storeFiles(world.remotes[to]).keys()], "the hook did not publish").toContain(handoff.path);
}

/** The agent's hooks save the session, and offer the task to the next one. */
async function endSession(world, seat) {
  talk(world, seat);
  say(world, seat, "SessionEnd, then SessionStart");
  const offer = await watched(world, seat, null, async () => {
    await seat.agentHook("SessionEnd", { session_id: seat.session.id, reason: "prompt_input_exit" });
    return seat.agentHook("SessionStart", { session_id: randomUUID(), source: "startup" });
  });
  noteStored(world, seat);
  expectOwn(canariesIn(world, offer), seat.user, "agent's offer");
}
