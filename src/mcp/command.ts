import type { Environment } from "../base/context.ts";
import { badUsage, HandoffError } from "../base/errors.ts";
import { oneLine } from "../base/text.ts";
import type { FetchOptions } from "../features/sync/auto-fetch.ts";
import { type Command, EXIT, NO_FETCH_OPTION, REMOTE_OPTION } from "../terminal/command.ts";

const TOKEN_VARIABLE = "GIT_HANDOFF_MCP_TOKEN";
/** Too long to guess, and of the characters that a bearer token may have. */
const TOKEN = /^[\w.~+/=-]{32,512}$/;
const HIGHEST_PORT = 65_535;

export const command: Command<FetchOptions & { http?: string }> = {
  summary: "Serve this repository's handoffs to an MCP client",
  description: `Speaks the Model Context Protocol on standard input and output, or with --http at http://127.0.0.1:PORT/mcp, where each request needs the bearer token in ${TOKEN_VARIABLE}. A client can list sessions, export one, and list, read, expand and check handoffs. No tool gives a file's content, asks a URL that it is given, publishes, applies work, runs a command or starts an agent. The server fetches handoffs once as it starts; after that it uses the network only to read a pull request, or missing parts of a large store.`,
  options: [
    { syntax: "--http <PORT>", description: "serve on this port of 127.0.0.1; 0 takes any free one" },
    REMOTE_OPTION,
    NO_FETCH_OPTION,
  ],
  examples: [
    { command: "claude mcp add handoff -- git handoff mcp", purpose: "Give Claude Code the tools" },
    { command: "git -C ~/shop handoff mcp", purpose: "For a client that does not start in the repository" },
    { command: "git handoff mcp --http 7878", purpose: `For a client that takes a URL; set ${TOKEN_VARIABLE} first` },
  ],

  async run({ context, interactive, note }, _operands, { http, ...fetchOptions }) {
    const listening = http === undefined ? undefined : { port: portOf(http), token: tokenIn(context.env) };
    const warn = ({ message }: Error): void =>
      note(`warning: A message from the MCP client was ignored: ${oneLine(message, 200)}`);
    const { openRepositoryProject, serveRepository } = await import("./repository.ts");
    if (listening) {
      // A person starts this server, and can be told now. A client that starts one shows only the errors of tools.
      await openRepositoryProject(context);
      const { serveOnHttp } = await import("./http.ts");
      const url = await serveOnHttp(serveRepository(context, fetchOptions), listening, warn);
      note(`Serving MCP at ${url} to clients that send the token in ${TOKEN_VARIABLE}. Ctrl-C ends the server.`);
    } else {
      if (interactive) note("Waiting for an MCP client on standard input. Ctrl-D ends the server.");
      (await import("./stdio.ts")).serveOnStdio(serveRepository(context, fetchOptions), warn);
    }
    return EXIT.done;
  },
};

function portOf(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= HIGHEST_PORT) return Number(text);
  throw badUsage(
    `"${oneLine(text, 80)}" is no port.`,
    `Give --http a number up to ${HIGHEST_PORT}. The server listens only on 127.0.0.1.`,
  );
}

/** There is no flag for it, since every user of a machine can read a command line. */
function tokenIn(env: Environment): string {
  const token = env[TOKEN_VARIABLE]?.trim();
  if (token && TOKEN.test(token)) return token;
  const fault = token ? "must be 32 to 512 letters, digits or any of -._~+/=" : "is not set, and --http needs a token";
  throw new HandoffError("no-token", `${TOKEN_VARIABLE} ${fault}.`, {
    hint: `Run \`export ${TOKEN_VARIABLE}=$(openssl rand -hex 32)\`, and give the MCP client the same value.`,
  });
}
