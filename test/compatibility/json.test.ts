import fs from "node:fs";
import { join } from "node:path";
import { CHECK, openWorld } from "../features/pr/world.ts";
import { ClaudeSession } from "../support/claude-session.ts";
import { PROJECT, builtTest as test } from "../support/sandbox.ts";
import { expectKept, fieldsOf, keysOf, readJson } from "./release.ts";

test("every command's JSON keeps its released keys", async ({ sandbox }) => {
  const keys: string[] = [];
  const json = async (name: string, folder, ...args: string[]) => {
    const result = await folder.json(...args);
    keys.push(...keysOf(result, name));
    return result;
  };
  // Each step is there to fill some list or optional field.
  const ann = await sandbox.shop();
  const origin = await sandbox.remote(ann);
  await ann.git("switch", "-qc", "discounts");
  await ann.commit("Begin", { "notes.md": "Codes\n" });
  await ann.applyWork("claude/limit");
  ann.write("debug.log", "Stays here\n");
  await ann.git("add", "-f", "debug.log");
  sandbox.configure({ changes: { exclude: ["*.log"] } });
  sandbox.plant("claude/limit", ann);
  await ann.handoff("run", "--", "node", "-e", "");
  const statements = ["constraint", "decision", "finding", "completed", "question", "blocker", "next", "artifact"];
  const flags = statements.flatMap((flag) => [`--${flag}`, `One ${flag}`]);

  const database = "home/.local/share/opencode/opencode.db";
  sandbox.folder(".").write(database, "Not a database. ".repeat(100));
  await json("sessions", ann, "sessions");
  fs.rmSync(join(sandbox.root, database));
  const bundle = await json("export", ann, "export", "--with-changes", ...flags);
  await json("overview", ann);
  for (const { ref } of [bundle.objective, bundle.commands[0], bundle.files[0]])
    await json("expand", ann, "show", "--expand", ref);
  await json("push", ann, "push");
  await json("push", ann, "push", bundle.id);
  await json("resume", ann, "resume", bundle.id, "--force");

  const bob = await sandbox.clone(origin, "bob");
  await json("fetch", bob, "fetch");
  await json("list", bob, "list");
  await json("list-from", bob, "list", "--from", origin.dir);
  await json("show", bob, "show");
  await json("status", bob, "status", bundle.id);
  await json("resume", bob, "resume", bundle.id, "--apply");
  await bob.handoff("run", "--", "node", "-p", "1");
  await bob.json("export", "--no-session", "--parent", bundle.id, "--next", "Go on");
  new ClaudeSession(bob).user("Keep working").bash("ls").keepOpen();
  await json("status", bob, "status", bundle.id);
  await json("status-outside", sandbox.folder("plain"), "status");
  await json("forget", bob, "forget", bundle.id);
  await json("doctor", bob, "doctor");
  await json("init", bob, "init", "--agents", "claude");
  await json("init-remove", bob, "init", "--remove");
  await json("failure", bob, "show", "no-such-branch");
  expectKept("json", keys);
});

test("so does that of a pull request", async ({ sandbox }) => {
  const { repo, pr, exportHandoff } = await openWorld(sandbox, "github");
  await repo.handoff("run", "--", ...CHECK);
  await exportHandoff("--push");
  expectKept("json-pr", keysOf(JSON.parse((await pr(["7", "--require-current", "--json"])).stdout), "pr"));
});

test("the bundle's schema keeps its fields, also those that few sessions fill", () => {
  expectKept("bundle", fieldsOf(readJson(PROJECT, "schemas/bundle.schema.json"), "bundle"));
});
