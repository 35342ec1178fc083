import { deepEqual, ok } from "node:assert/strict";
import { agentLabel } from "../../src/agents/index.ts";
import type { Bundle } from "../../src/core/bundle/schema.ts";
import { NOTES_REF, STORE_REF } from "../../src/store/layout.ts";
import { type Agent, MB, type Truth, writeSession } from "../inputs/session.ts";
import { compare, floorJob, type Job } from "../measure.ts";
import { COMMAND, handoff, prepare, run, type Site } from "../site.ts";
import { type Row, ratio, type Target } from "../table.ts";

export const SMALL: Target = { must: 4.5, aim: 2.5 };
export const LARGE: Target = { must: 1.3, aim: 0.5, memory: 150 };

export function exportRows(agent: Agent): Row[] {
  const againstFloor = (megabytes: number, rounds: number, target: Target): Row => ({
    name: `export-${megabytes}mb-${agent}`,
    rounds,
    run: (count) => {
      const { site, facts } = sessionSite(agent, megabytes);
      const [floor, cost] = compare([floorJob(site, facts.path), exportJob(site, facts)], count);
      return [ratio(`\`export\`, ${megabytes} MB, ${agentLabel(agent)}`, cost, ["floor", floor.cpu], target)];
    },
  });
  const huge = (rounds: number) => {
    const [large, larger] = [sessionSite(agent, 200), sessionSite(agent, 2000)];
    const [base, cost] = compare([exportJob(large.site, large.facts), exportJob(larger.site, larger.facts)], rounds);
    return [ratio(`\`export\`, 2 GB, ${agentLabel(agent)}`, cost, ["200 MB", base.cpu], { must: 11, memory: 200 })];
  };
  const show = (rounds: number) => {
    const { site, facts } = sessionSite(agent, 1);
    handoff(site, "export");
    const [floor, cost] = compare([floorJob(site, facts.path), showJob(site, facts)], rounds);
    return [ratio(`\`show\`, ${agentLabel(agent)}`, cost, ["1 MB floor", floor.cpu], { must: 3, aim: 2 })];
  };
  const again = (rounds: number) => {
    const { site, facts } = sessionSite(agent, 1);
    const first = exportJob(site, facts);
    const next = {
      site,
      argv: [...COMMAND, "export", "--next", "Go on"],
      check: () => ok(storedBundle(site).task.parent, "The handoff continues none."),
    };
    const [base, cost] = compare([first, next], rounds);
    return [
      ratio(`\`export\` that continues its task, ${agentLabel(agent)}`, cost, ["the first", base.cpu], { must: 2 }),
    ];
  };
  return [
    againstFloor(1, 61, SMALL),
    { name: `export-again-${agent}`, rounds: 15, run: again },
    againstFloor(200, 15, LARGE),
    { name: `export-2gb-${agent}`, rounds: 3, run: huge },
    { name: `show-${agent}`, rounds: 15, run: show },
  ];
}

export function sessionSite(agent: Agent, megabytes: number): { site: Site; facts: Truth } {
  return prepare(`${agent}-${megabytes}mb`, (site) => writeSession(agent, site, megabytes * MB));
}

/** It starts from an empty store each time, or it would find nothing new to store. */
export function exportJob(site: Site, truth: Truth): Job {
  return { site, argv: [...COMMAND, "export"], before: () => emptyStore(site), check: () => checkStored(site, truth) };
}

export function showJob(site: Site, { lastMessage }: Truth): Job {
  const check = (brief: string): void => ok(brief.includes(lastMessage), "The brief lacks the last message.");
  return { site, argv: [...COMMAND, "show", "--no-fetch"], check };
}

export function emptyStore(site: Site): void {
  run(site, ["git", "update-ref", "--stdin"], `delete ${STORE_REF}\ndelete ${NOTES_REF}\n`);
}

export function storedBundle(site: Site): Bundle {
  return JSON.parse(handoff(site, "show", "--json", "--no-fetch"));
}

function checkStored(site: Site, { path: _path, lastTest, ...truth }: Truth): void {
  const { source, objective, last_message, tests, completeness } = storedBundle(site);
  const found = {
    id: source?.session_id,
    bytes: source?.parts[0]?.extent,
    objective: objective?.text,
    lastMessage: last_message?.text,
  };
  deepEqual({ ...found, unreadable: completeness.unreadable_records }, { ...truth, unreadable: 0 });
  // Where the standing failures do not all fit, no other run is stored.
  if (completeness.omitted.failing_tests) ok(tests.length > 0 && tests.every(({ outcome }) => outcome === "failed"));
  else deepEqual({ command: tests.at(-1)?.command, outcome: tests.at(-1)?.outcome }, lastTest);
}
