// Runs in Windows Node. Wine would add to a program's environment, and Node there cannot write to a Unix pipe, so the
// call and its result pass through a file.
const { spawnSync } = require("node:child_process");
const { readFileSync, writeFileSync } = require("node:fs");

const file = process.argv[2];
const { program, args, env, ...options } = JSON.parse(readFileSync(file, "utf8"));
const ofWine = Object.fromEntries(Object.entries(process.env).filter(([name]) => name.startsWith("WINE")));
const { status, stdout, stderr, error } = spawnSync(program, args, {
  ...options,
  env: { ...ofWine, ...env },
  encoding: "utf8",
});
writeFileSync(file, JSON.stringify({ status, stdout, stderr: error ? String(error) : stderr }));
