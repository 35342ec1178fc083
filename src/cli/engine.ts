/**
 * Sets V8 up for a run that reads a session. By default it compiles each pattern twice, and spends a third of a long
 * export's time in its optimising compiler. These flags choose only how code is compiled, and they are V8's own,
 * so a newer Node than those that were tried keeps its defaults.
 */
export function tuneEngine(): void {
  const major = Number.parseInt(process.versions.node, 10);
  if (major > 24) return;
  // Once a flag has changed, Node can no longer use the compiled code that it ships for its own modules.
  for (const name of ["child_process", "crypto", "fs/promises", "os", "timers/promises"]) require(`node:${name}`);
  const optimiseLater = major === 20 ? ["--interrupt-budget=400000"] : [];
  const { setFlagsFromString }: typeof import("node:v8") = require("node:v8");
  setFlagsFromString(["--no-regexp-tier-up", "--no-turbo-inlining", ...optimiseLater].join(" "));
}
