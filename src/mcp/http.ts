import { createHash, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer as createHttpServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { localhostHostValidation, localhostOriginValidation, toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { badUsage, reasonOf } from "../base/errors.ts";
import { MIB } from "../base/limits.ts";
import type { ServedRepository } from "./repository.ts";
import { createServer } from "./server.ts";

const LOOPBACK = "127.0.0.1";
const PATH = "/mcp";
const MOST = { bodyBytes: MIB, connections: 64, subscriptions: 16 };
/** For a request to arrive. Its answer may take longer. */
const ARRIVAL_MS = 30_000;
const SERVER_ERROR = -32000;

export interface HttpOptions {
  /** With 0, the system chooses. */
  port: number;
  token: string;
}

/** Resolves to the endpoint's URL once the server listens. It serves until the process is ended. */
export async function serveOnHttp(
  served: ServedRepository,
  { port, token }: HttpOptions,
  onerror: (error: Error) => void,
): Promise<string> {
  const shared = { onerror, maxRequestBodySize: MOST.bodyBytes };
  const handler = createMcpHandler(() => createServer(served), { ...shared, maxSubscriptions: MOST.subscriptions });
  const answer = toNodeHandler(handler, shared);
  // Any web page can make a browser call loopback, also under a name of the page's own.
  const [isLocalHost, isLocalOrigin] = [localhostHostValidation(), localhostOriginValidation()];

  const server = createHttpServer({ requestTimeout: ARRIVAL_MS }, (request, response) => {
    if (!isLocalHost(request, response) || !isLocalOrigin(request, response)) return;
    if (request.url?.split("?", 1)[0] !== PATH) refuse(response, 404, `The endpoint is ${PATH}.`);
    else if (bears(request, token)) answer(request, response).catch(onerror);
    else {
      response.setHeader("WWW-Authenticate", 'Bearer realm="git-handoff"');
      refuse(response, 401, "Send the server's token in the header `Authorization: Bearer TOKEN`.");
    }
  });
  server.maxConnections = MOST.connections;
  await once(server.listen(port, LOOPBACK), "listening").catch((cause: unknown) => {
    throw badUsage(
      `Cannot listen on port ${port} (${reasonOf(cause)}).`,
      "Choose a port above 1023 that no other program uses, or 0 for any free one.",
    );
  });
  return `http://${LOOPBACK}:${(server.address() as AddressInfo).port}${PATH}`;
}

/** Digests are compared, so that the time taken tells neither the token's length nor how much of it was right. */
function bears({ headers }: IncomingMessage, token: string): boolean {
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  const [, given = ""] = /^Bearer +(\S+)$/i.exec(headers.authorization ?? "") ?? [];
  return timingSafeEqual(digest(given), digest(token));
}

function refuse(response: ServerResponse, status: number, message: string): void {
  response.writeHead(status, { "Content-Type": "application/json" });
  response.end(JSON.stringify({ jsonrpc: "2.0", error: { code: SERVER_ERROR, message }, id: null }));
}
