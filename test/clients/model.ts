import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/** One reply: text that ends the turn, a call of a tool, or the usage limit. A function may look at the request. */
export type Reply = { say: string } | { tool: string; input: unknown; fillsContext?: true } | { limit: true };
export type Step = Reply | ((request) => Reply);

/** Plays a script over Anthropic's, OpenAI's and Google's APIs, and keeps the requests. */
export async function startModel(socket: string) {
  const model = { script: [] as Step[], requests: [], close: () => server.close().closeAllConnections() };
  const server = createServer(async (incoming, response) => {
    const { pathname } = new URL(incoming.url ?? "", "http://model");
    const answer = {
      "/v1/messages": answerAsAnthropic,
      "/v1/responses": answerAsOpenAi,
      "/v1/chat/completions": answerAsChat,
      ":streamGenerateContent": answerAsGoogle,
    }[pathname.replace(/.*:/, ":")];
    if (!answer || incoming.method !== "POST") return send(response, 404, {}, { error: { message: "no such route" } });
    const request = await json(incoming);
    answer(response, isSideRequest(request) ? { say: "Discounts" } : next(request), request);
  });
  const next = (request): Reply => {
    model.requests.push(request);
    const step = model.script[0] ?? { say: "The script has ended." };
    // A limit answers the client's retries too.
    if (!("limit" in step)) model.script.shift();
    return typeof step === "function" ? step(request) : step;
  };
  await new Promise((listening) => server.listen(socket, listening));
  return model;
}

/** Clients ask for titles and the like beside the conversation. */
function isSideRequest(request) {
  const tools = request.tools?.flatMap((tool) => tool.functionDeclarations ?? tool) ?? [];
  return request.input ? Boolean(request.text?.format) : tools.length < 2;
}

const inAnHour = () => Math.round(Date.now() / 1000) + 3600;
const newId = (prefix: string) => `${prefix}_${randomUUID().replaceAll("-", "")}`;

function answerAsAnthropic(response, reply: Reply, request) {
  if ("limit" in reply) {
    const headers = {
      "x-should-retry": "false",
      "anthropic-ratelimit-unified-status": "rejected",
      "anthropic-ratelimit-unified-reset": inAnHour(),
      "anthropic-ratelimit-unified-representative-claim": "five_hour",
    };
    return send(response, 429, headers, { type: "error", error: { type: "rate_limit_error", message: "Used up." } });
  }
  const usage = { input_tokens: 100, output_tokens: 10 };
  const message = { id: newId("msg"), type: "message", role: "assistant", model: request.model, content: [], usage };
  const [content_block, delta, stop_reason] =
    "say" in reply
      ? [{ type: "text", text: "" }, { type: "text_delta", text: reply.say }, "end_turn"]
      : [
          { type: "tool_use", id: newId("toolu"), name: reply.tool, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(reply.input) },
          "tool_use",
        ];
  sendEvents(response, [
    { type: "message_start", message },
    { type: "content_block_start", index: 0, content_block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason }, usage },
    { type: "message_stop" },
  ]);
}

function answerAsOpenAi(response, reply: Reply) {
  if ("limit" in reply) {
    return send(response, 429, {}, { error: { type: "usage_limit_reached", plan_type: "pro", resets_at: inAnHour() } });
  }
  const item =
    "say" in reply
      ? { type: "message", id: newId("msg"), role: "assistant", content: [{ type: "output_text", text: reply.say }] }
      : { type: "custom_tool_call", id: newId("ctc"), call_id: newId("call"), name: reply.tool, input: reply.input };
  const id = newId("resp");
  const input_tokens = "fillsContext" in reply ? 900_000 : 100;
  const usage = { input_tokens, output_tokens: 10, total_tokens: input_tokens + 10 };
  sendEvents(response, [
    { type: "response.created", response: { id } },
    { type: "response.output_item.done", output_index: 0, item },
    { type: "response.completed", response: { id, usage } },
  ]);
}

function answerAsChat(response, reply: Reply, { model, stream }) {
  const call = { name: reply.tool, arguments: JSON.stringify(reply.input) };
  const [said, finish_reason] =
    "say" in reply
      ? [{ content: reply.say }, "stop"]
      : [{ tool_calls: [{ index: 0, id: newId("call"), type: "function", function: call }] }, "tool_calls"];
  const message = { role: "assistant", ...said };
  const usage = { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 };
  const head = { id: newId("chat"), created: 1, model, usage, object: "chat.completion" };
  if (!stream) return send(response, 200, {}, { ...head, choices: [{ index: 0, message, finish_reason }] });
  const chunk = { ...head, object: "chat.completion.chunk", choices: [{ index: 0, delta: message, finish_reason }] };
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
}

function answerAsGoogle(response, reply: Reply) {
  const part = "say" in reply ? { text: reply.say } : { functionCall: { name: reply.tool, args: reply.input } };
  const candidates = [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }];
  response.writeHead(200, { "content-type": "text/event-stream" }).end(`data: ${JSON.stringify({ candidates })}\n\n`);
}

function send(response, status: number, headers: object, body: object) {
  response.writeHead(status, { ...headers, "content-type": "application/json" }).end(JSON.stringify(body));
}

function sendEvents(response, events: { type: string }[]) {
  const body = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
  response.writeHead(200, { "content-type": "text/event-stream" }).end(body);
}
