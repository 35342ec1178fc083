import { type Client, KEY, LINUX } from "./client.ts";

const run = (stage, text: string, id?: string) =>
  stage.run(["--print", "--allowedTools=Bash,Edit,Write", ...(id ? ["--resume", id] : []), text]);

export const claude: Client = {
  npm: "@anthropic-ai/claude-code",
  program: `node_modules/@anthropic-ai/claude-code-${LINUX}/claude`,
  setUp: (url) => ({
    env: {
      ANTHROPIC_BASE_URL: url,
      // With a subscriber's token, and not an API key, a 429 is a usage limit.
      CLAUDE_CODE_OAUTH_TOKEN: KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    },
  }),
  tools: {
    read: ({ path }) => ["Read", { file_path: path }],
    write: ({ path, content }) => ["Write", { file_path: path, content }],
    edit: ({ path, from, to }) => ["Edit", { file_path: path, old_string: from, new_string: to }],
    shell: ({ command }) => ["Bash", { command }],
  },
  prompt: run,
  compact: (stage, id) => run(stage, "/compact", id),
  command: ".claude/commands/review.md",
  keep: /^\.claude\/projects\/.*\.jsonl$/,
};
