import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";

// Code under test that runs in this process must not find a developer's sessions, tokens or git settings either.
const home = mkdtempSync(join(tmpdir(), "handoff-home-"));
const KEPT = /^(?:PATH|PATHEXT|SYSTEMROOT|COMSPEC|TMPDIR|TEMP|TMP|NODE_ENV|VITEST.*|HANDOFF_TEST_.*)$/i;
for (const name of Object.keys(process.env)) if (!KEPT.test(name)) delete process.env[name];
Object.assign(process.env, { HOME: home, USERPROFILE: home, GIT_CONFIG_NOSYSTEM: "1" });

afterAll(() => rmSync(home, { recursive: true, force: true }));
