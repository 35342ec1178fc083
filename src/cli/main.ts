import { runCommandLine } from "./dispatch.ts";
import { openTerminal } from "./process-terminal.ts";

openTerminal().then(async (terminal) => {
  process.exitCode = await runCommandLine(process.argv.slice(2), terminal);
});
