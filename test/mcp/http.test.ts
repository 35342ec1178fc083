import { spawn } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { createInterface } from "node:readline";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished } from "vitest";
import { command } from "../../src/mcp/command.ts";
import { save } from "../store/world.ts";
import { COMMAND, test } from "../support/sandbox.ts";

const TOKEN = "an-invented-token-for-this-test-only";
const BEARER = { authorization: `Bearer ${TOKEN}` };
const LIST = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" });

async function serve(repo) {
  const env = { ...repo.sandbox.env, GIT_HANDOFF_MCP_TOKEN: `${TOKEN}\r\n` };
  const server = spawn(process.execPath, [COMMAND, "mcp", "--http", "0"], { cwd: repo.dir, env });
  onTestFinished(() => void server.kill());
  const [line] = await once(createInterface(server.stderr), "line");
  expect(line).not.toContain(TOKEN);
  return new URL(/http:\S+/.exec(line)[0]);
}

async function clientOn(transport, mode) {
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
  await client.connect(transport);
  onTestFinished(() => client.close());
  return client;
}

async function post(url, headers, body = LIST) {
  const usual = { "content-type": "application/json", accept: "application/json, text/event-stream" };
  const sent = request(url, { method: "POST", agent: false, headers: { ...usual, ...headers } });
  const [response] = await once(sent.end(body), "response");
  sent.on("error", () => {});
  return response.resume();
}

function start(context, http) {
  return command.run({ context, note() {} }, [], { http, fetch: false });
}

test("both revisions of the protocol get the same tools and answers, over HTTP and on standard input", async ({
  sandbox,
}) => {
  const repo = await sandbox.repo();
  const { id } = await save(repo);
  const url = await serve(repo);
  const overHttp = () => new StreamableHTTPClientTransport(url, { requestInit: { headers: BEARER } });
  const onStdio = { command: process.execPath, args: [COMMAND, "mcp"], cwd: repo.dir, env: sandbox.env };
  const clients = [
    await clientOn(overHttp(), "legacy"),
    await clientOn(overHttp(), { pin: "2026-07-28" }),
    await clientOn(new StdioClientTransport(onStdio), { pin: "2026-07-28" }),
  ];
  expect(clients.map((client) => client.getNegotiatedProtocolVersion())).toEqual([
    "2025-11-25",
    "2026-07-28",
    "2026-07-28",
  ]);
  const { tools } = await clients[0].listTools();
  expect(tools.map(({ name }) => name)).toContain("read_handoff");
  for (const client of clients) {
    expect((await client.listTools()).tools).toEqual(tools);
    expect((await client.callTool({ name: "read_handoff" })).structuredContent).toMatchObject({ id });
    expect(await client.callTool({ name: "read_handoff", arguments: { push: true } })).toMatchObject({ isError: true });
    expect((await client.readResource({ uri: `handoff://${id}` })).contents[0].text).toContain(id.slice(0, 8));
  }
});

test("a request needs the token, a local Host and Origin, the endpoint's path and a bounded body", async ({
  sandbox,
}) => {
  const repo = await sandbox.repo();
  const url = await serve(repo);
  expect(url.hostname).toBe("127.0.0.1");
  const status = async (...args) => (await post(...args)).statusCode;

  expect((await post(url, {})).headers["www-authenticate"]).toMatch(/^Bearer/);
  for (const authorization of ["", "Bearer", `Bearer ${TOKEN}x`, `Bearer ${TOKEN.slice(1)}`, `Basic ${TOKEN}`, TOKEN]) {
    expect(await status(url, { authorization }), authorization).toBe(401);
  }
  expect(await status(`${url}?access_token=${TOKEN}`, {})).toBe(401);
  for (const header of [{ host: "shop.invalid" }, { origin: "https://shop.invalid" }, { origin: "null" }]) {
    expect(await status(url, { ...BEARER, ...header })).toBe(403);
  }
  expect(await status(new URL("/", url), BEARER)).toBe(404);
  expect(await status(url, BEARER, "not json")).toBe(400);
  expect(await status(url, { ...BEARER, "content-length": 2 ** 20 + 1 })).toBe(413);
  expect(await status(url, { ...BEARER, "transfer-encoding": "chunked" }, LIST.padEnd(2 ** 20 + 1))).toBe(413);
  expect(await status(url, { ...BEARER, host: `localhost:${url.port}`, origin: "http://localhost:6274" })).toBe(200);

  const context = { ...sandbox.context(), cwd: repo.dir, env: { ...sandbox.env, GIT_HANDOFF_MCP_TOKEN: TOKEN } };
  await expect(start(context, url.port)).rejects.toMatchObject({ message: expect.stringContaining("EADDRINUSE") });
});

test.for([
  ["0", undefined, "no-token", "is not set"],
  ["0", "secret", "no-token", "32 to 512"],
  ["0", `Bearer ${TOKEN}`, "no-token", "32 to 512"],
  ["65536", TOKEN, "usage", "is no port"],
  ["localhost:80", TOKEN, "usage", "is no port"],
  ["0", TOKEN, "no-repository", "not in a git repository"],
])("--http %s with the token %s does not start: %s", async ([port, token, code, cause], { sandbox }) => {
  const context = { ...sandbox.context(), env: { ...sandbox.env, GIT_HANDOFF_MCP_TOKEN: token } };
  await expect(start(context, port)).rejects.toMatchObject({ code, message: expect.stringContaining(cause) });
});
