// Stands in for `codex app-server`: replays a recorded exchange, and logs what it is sent.
// Its settings are JSON in FAKE_CODEX: { sample, log, refuse: [method], silentAt, exitAt, summariesOnly, loop }.
import fs from "node:fs";
import { createInterface } from "node:readline";

const settings = JSON.parse(process.env.FAKE_CODEX);
const { exchanges } = JSON.parse(fs.readFileSync(settings.sample, "utf8"));
const recorded = (fits) => exchanges.find(({ request }) => fits(request)).response;
const { thread } = recorded(({ params }) => params.includeTurns).result;
const send = (message) => process.stdout.write(`${JSON.stringify(message)}\n`);

function answer({ method, params }) {
  if (settings.refuse?.includes(method)) return recorded((request) => request.method === "no/such/method");
  if (params.threadId && params.threadId !== thread.id) {
    return recorded((request) => request.params.threadId?.startsWith("00000000"));
  }
  if (method === "thread/read") return { result: { thread: params.includeTurns ? thread : { ...thread, turns: [] } } };
  if (method !== "thread/turns/list" || settings.summariesOnly) return recorded((request) => request.method === method);

  const turns = params.sortDirection === "asc" ? thread.turns : thread.turns.toReversed();
  const start = Number(params.cursor ?? 0);
  const nextCursor = settings.loop ? "1" : start + 1 < turns.length ? String(start + 1) : null;
  return { result: { data: turns.slice(start, start + 1), nextCursor } };
}

fs.writeFileSync(settings.log, `${JSON.stringify({ pid: process.pid, args: process.argv.slice(2) })}\n`);
createInterface({ input: process.stdin }).on("line", (line) => {
  fs.appendFileSync(settings.log, `${line}\n`);
  const { id, method, params } = JSON.parse(line);
  if (id === undefined || method === undefined) return;
  if (method === settings.exitAt) process.exit(3);
  if (method === settings.silentAt) return void setInterval(() => {}, 1000);
  if (method === "thread/read") {
    process.stdout.write("a line that is not JSON\n");
    send({ method: "thread/status/changed", params: {} });
    // The server numbers its own requests, so an id may equal one of the client's.
    send({ id, method: "item/commandExecution/requestApproval", params: {} });
  }
  send({ ...answer({ method, params }), id });
});
