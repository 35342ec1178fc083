import { join } from "node:path";
import { parse } from "smol-toml";
import { textBetween } from "../kit/message-text.ts";
import { folderFromEnv } from "../kit/paths.ts";
import type { CommandSources, Invocation } from "../kit/slash-commands.ts";

const INIT = "You are Qwen Code, an interactive CLI agent. Analyze the current directory and generate";
const SKILL = /^Base directory for this skill: .*[\\/](.+)\nImportant: /;

export const commands: CommandSources = {
  inProject: [".qwen/commands"],
  ofUser: (context) => [join(folderFromEnv(context, "QWEN_HOME") ?? join(context.home, ".qwen"), "commands")],
  separator: ":",
  formats: { ".toml": (text) => parse(text).prompt },
  builtIn,
};

function builtIn(sent: string): Invocation | undefined {
  if (sent.startsWith(INIT)) return { name: "init" };
  const name = SKILL.exec(sent)?.[1];
  if (!name) return undefined;
  const tagged = textBetween(sent.slice(sent.lastIndexOf("<skill-args>")), "<skill-args>", "</skill-args>");
  const repeated = sent.lastIndexOf(`\n\n/${name} `);
  return { name, args: tagged ?? (repeated === -1 ? "" : sent.slice(repeated)) };
}
