#!/usr/bin/env node
import { runCommandLine } from "./dispatch.ts";
import { openTerminal } from "./process-terminal.ts";

process.exitCode = await runCommandLine(process.argv.slice(2), await openTerminal());
