import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { RECORDINGS, test } from "../../support/sandbox.ts";
import { CACHE, installPackages } from "../install.ts";
import { CLIENTS } from "./clients/index.ts";
import { SUMMARY, truthOf, turnsFor } from "./scenarios.ts";
import { copyScrubbed } from "./scrub.ts";
import { openStage } from "./stage.ts";

const programs = new Map<string, string>();

for (const [agent, client] of Object.entries(CLIENTS)) {
  for (const scenario of client.scenarios ?? ["limit", "compact"]) {
    test.concurrent(`${agent}/${scenario}`, async ({ sandbox }) => {
      if (!programs.has(agent)) programs.set(agent, installNewest(join(CACHE, "newest", agent), client));
      const stage = await openStage(sandbox, client, programs.get(agent));
      const kept = () => filesBelow(sandbox.home).filter((path) => client.keep.test(path) || path === client.command);
      const turns = turnsFor(client, scenario);
      let id: string | undefined;
      try {
        for (const turn of turns) {
          await play(stage, client, turn, id);
          id ??= sessionIdIn(sandbox.home, kept(), client.id);
        }
        const version = /\d+\.\d+\.\d+/.exec(await stage.run(["--version"]))?.[0];
        const truth = { provider: agent, origin: "real client", client_version: version, session_id: id };
        Object.assign(truth, truthOf(turns));
        const out = join(RECORDINGS, agent, scenario);
        // A database's copy takes in its log.
        for (const path of kept().filter((path) => !path.endsWith("-wal"))) {
          copyScrubbed(join(sandbox.home, path), join(out, "home", path), client.tables);
        }
        const payloads = join(sandbox.root, "hook-payloads.jsonl");
        if (fs.existsSync(payloads)) copyScrubbed(payloads, join(out, "hook-payloads.jsonl"));
        const onDisk = { ...truth, ...client.notOnDisk?.(truth) };
        fs.writeFileSync(join(out, "truth.json"), `${JSON.stringify(onDisk, null, 2)}\n`);
      } finally {
        await stage.close();
      }
    });
  }
}

function installNewest(folder: string, client) {
  if (client.npm) installPackages(folder, [`${client.npm}@latest`]);
  else execFileSync("micromamba", ["create", "--yes", "--prefix", folder, "--channel", "conda-forge", client.conda]);
  client.unpack?.(folder);
  return join(folder, client.program);
}

async function play(stage, client, { user, steps, compact }, id: string | undefined) {
  const script = steps.map(({ op, think, ...step }) => {
    const [tool, input] = op ? client.tools[op](step) : [];
    return { think, ...(op ? { tool, input } : step) };
  });
  const summary = compact ? (client.summary ?? SUMMARY) : undefined;
  Object.assign(stage.model, { script, requests: [], summary });
  await (compact ? client.compact(stage, id) : client.prompt(stage, user, id));
  if (stage.model.requests.length < steps.length) throw new Error(`The client left its script:\n${stage.shown()}`);
}

function filesBelow(folder: string) {
  const paths = fs.readdirSync(folder, { recursive: true, encoding: "utf8" });
  return paths.filter((path) => fs.lstatSync(join(folder, path)).isFile()).sort();
}

/** Asked after the first turn, when there is one session. A reader must not be what tells. */
function sessionIdIn(home: string, paths: string[], pattern = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/) {
  const texts = [paths.join(), ...paths.map((path) => fs.readFileSync(join(home, path), "latin1"))];
  const id = pattern.exec(texts.join())?.[0];
  if (!id) throw new Error(`The client has stored no session where it used to: ${paths.join(", ")}`);
  return id;
}
