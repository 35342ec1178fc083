import { expect } from "vitest";
import { formatMarker } from "../../../src/core/bundle/resume-marker.ts";
import { ClaudeSession } from "../../support/claude-session.ts";
import { test } from "../../support/sandbox.ts";

test("requests that were dropped do not come back with their session, by way of an unexported one", async ({
  sandbox,
}) => {
  const repo = await sandbox.repo();
  sandbox.configure({ maxBytes: 6000 });
  // No two records share a millisecond.
  let time = 0;
  const clock = () => {
    while (Date.now() <= time);
    time = Date.now();
    return new Date(time);
  };
  const ask = (session, name) => {
    for (let index = 0; index < 12; index++) session.user(`${name} ${index}. ${"word ".repeat(60)}`).say("Done.");
    return session;
  };
  const first = ask(new ClaudeSession(repo, clock), "Early");
  const { id, task } = await repo.json("export", "--session", first.id);
  const second = new ClaudeSession(repo, clock).bash(
    "git handoff resume",
    formatMarker({ handoff: id, task: task.id }),
  );
  const next = await repo.json("export", "--session", ask(second, "Later").id);
  const third = new ClaudeSession(repo, clock).bash(
    "git handoff resume",
    formatMarker({ handoff: next.id, task: task.id }),
  );
  third.user("Later still").say("Done.");
  first.user("Finish the till").bash("git handoff resume", formatMarker({ provider: "claude", session: third.id }));

  const { instructions, completeness } = await repo.json("export", "--session", first.id);
  expect(instructions.map(({ text }) => text.split(" ")[0]).join(" ")).toMatch(/^(?:Later )+Finish$/);
  expect(instructions.length + completeness.omitted.instructions).toBe(25);
});
