import { PassThrough } from "node:stream";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import type { ServedRepository } from "./repository.ts";
import { createServer } from "./server.ts";

/** The process ends when its input does and the last answer is out. */
export function serveOnStdio(served: ServedRepository, onerror: (error: Error) => void): void {
  // At the end of its input the SDK drops the requests that it is still working on, so it is not told of that end.
  const input = process.stdin.pipe(new PassThrough(), { end: false });
  // A client that has gone away can be told nothing more.
  process.stdout.on("error", () => process.stdin.destroy());
  serveStdio(() => createServer(served), { transport: new StdioServerTransport(input), onerror });
}
