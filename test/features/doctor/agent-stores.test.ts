import { expect } from "vitest";
import { checkAgentStores } from "../../../src/features/doctor/agent-stores.ts";
import { openProject } from "../../../src/project/project.ts";
import { Transcript } from "../../support/claude.ts";
import { test } from "../../support/sandbox.ts";

test("many records that are not understood are a fault, and a few are a note", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  const project = await openProject({ ...sandbox.context(), cwd: repo.dir });
  async function findings(turns, unknown) {
    const transcript = new Transcript({ cwd: repo.dir }).say("Hello");
    for (let turn = 0; turn < turns; turn++) transcript.user("Go").say("Done");
    for (let record = 0; record < unknown; record++) transcript.add({ type: "hologram" });
    transcript.plant(sandbox);
    return (await checkAgentStores(project)).filter(({ text }) => /records? of session/.test(text));
  }
  expect(await findings(2, 0)).toEqual([]);
  expect(await findings(2, 2)).toMatchObject([{ state: "note" }]);
  expect(await findings(50, 12)).toMatchObject([{ state: "note" }]);
  const fault = { state: "fault", text: expect.stringMatching(/^Claude Code: 12 records .* not understood.*2\.1\.40/) };
  expect(await findings(2, 12)).toMatchObject([fault]);
  // With no prompt understood, the session has no title.
  expect(await findings(0, 12)).toMatchObject([fault]);
});
