import { dirname, join } from "node:path";
import type { Agent } from "../agent.ts";
import { visibleTexts, withoutBlocks } from "../kit/message-text.ts";
import { type CommandFinder, type CommandSources, typedCommand } from "../kit/slash-commands.ts";

const NOTIFICATION = /^\s*<system-notification>(.*?)<\/system-notification>/s;
const SKILL = /^Skills provide .*\n<skill filePath=.*\n<name>(.+)<\/name>/;
/** Earlier versions put no tag around a file that was mentioned with `@`. */
const MENTIONED_FILE = /^Contents of .+ \(lines \d+[-–]\d+ of \d+[^)\n]*\):(?:\n|$)/;

export const commandsOf = (agent: Agent): CommandSources => ({
  inProject: [".factory/commands"],
  ofUser: (context) => agent.stores(context).map((store) => join(dirname(store), "commands")),
  builtIn(sent) {
    const name = SKILL.exec(sent)?.[1];
    return name ? { name } : undefined;
  },
});

/** What the user typed. A slash command is sent as one more of the client's notifications. */
export function typedIn(content: unknown, findCommand: CommandFinder): string {
  return visibleTexts(content)
    .filter((piece, index) => index === 0 || !MENTIONED_FILE.test(piece))
    .map((piece) => {
      const text = withoutBlocks(piece, "system-reminder");
      const notification = NOTIFICATION.exec(text)?.[1];
      const command = notification === undefined ? undefined : findCommand(notification);
      const words = withoutBlocks(withoutBlocks(text, "system-notification"), "system-reminder");
      return command ? `${typedCommand(command)} ${words}`.trim() : words;
    })
    .filter(Boolean)
    .join("\n");
}
