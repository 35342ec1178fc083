import { expect, test } from "vitest";
import { rewrittenArgumentWarnings } from "../../../src/features/run/git-bash.ts";

const env = { MSYSTEM: "MINGW64", GIT_EXEC_PATH: "C:/Program Files/Git/mingw64/libexec/git-core" };

test.for([
  ["C:/", "/c"],
  ["C:/Program Files/Git/nologo", "/nologo"],
  ["--grep=C:/Program Files/Git/api/users", "/api/users"],
])("%s was probably typed as %s", ([arg, typed]) => {
  const warnings = (context) =>
    rewrittenArgumentWarnings(["tool", "C:/work", arg], { env, platform: "win32", ...context });
  expect(warnings({})).toEqual([expect.stringContaining(`rewritten ${typed} as`)]);
  for (const other of [{ platform: "linux" }, { env: {} }, { env: { ...env, MSYS_NO_PATHCONV: "1" } }]) {
    expect(warnings(other)).toEqual([]);
  }
});
