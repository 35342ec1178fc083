import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/**
 * One reply: text that ends the turn, a call of a tool, or the usage limit. `think` is hidden reasoning before it. A
 * function may look at the request.
 */
export type Reply = { think?: string } & (
  | { say: string }
  | { tool: string; input: unknown; fillsContext?: true }
  | { limit: true }
);
export type Step = Reply | ((request) => Reply);

/** Plays a script over the APIs of Anthropic, OpenAI and Gemini, and keeps the requests. */
export async function startModel(socket: string) {
  const model = {
    script: [] as Step[],
    requests: [],
    /** While it is set, it answers every request: clients differ in how they ask for a compaction's summary. */
    summary: undefined as string | undefined,
    close: () => server.close().closeAllConnections(),
  };
  const server = createServer(async (incoming, response) => {
    const { pathname } = new URL(incoming.url ?? "", "http://model");
    const answer = ROUTES.find(([path]) => path.test(pathname))?.[1];
    if (!answer || incoming.method !== "POST") return send(response, 404, {}, { error: { message: "no such route" } });
    const request = await json(incoming);
    const aside = model.summary ?? (isSideRequest(request) ? "Discounts" : undefined);
    answer(response, aside ? { say: aside } : next(request), request);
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

const ROUTES = [
  [/^\/v1\/messages$/, answerAsAnthropic],
  [/^\/v1\/responses$/, answerAsOpenAi],
  [/^\/v1\/chat\/completions$/, answerAsChat],
  [/:streamGenerateContent$/, (response, reply) => answerAsGemini(response, reply, true)],
  [/:generateContent$/, (response, reply) => answerAsGemini(response, reply, false)],
] as const;

/** Clients ask for titles and the like beside the conversation. */
function isSideRequest(request) {
  if (request.input) return Boolean(request.text?.format);
  // Some have the model deliver a title through a tool of its own.
  return (request.tools ?? []).flatMap((tool) => tool.functionDeclarations ?? tool).length < 2;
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
  const thinking = [
    { type: "thinking", thinking: "", signature: "" },
    { type: "thinking_delta", thinking: reply.think },
  ];
  sendEvents(response, [
    { type: "message_start", message },
    ...[...(reply.think ? [thinking] : []), [content_block, delta]].flatMap(([content_block, delta], index) => [
      { type: "content_block_start", index, content_block },
      { type: "content_block_delta", index, delta },
      { type: "content_block_stop", index },
    ]),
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
  const reasoning = { type: "reasoning", id: newId("rs"), summary: [{ type: "summary_text", text: reply.think }] };
  const items = reply.think ? [reasoning, item] : [item];
  sendEvents(response, [
    { type: "response.created", response: { id } },
    ...items.map((item, output_index) => ({ type: "response.output_item.done", output_index, item })),
    { type: "response.completed", response: { id, usage } },
  ]);
}

const NO_QUOTA = "You exceeded your current quota, please check your plan and billing details.";

function answerAsChat(response, reply: Reply, { model, stream }) {
  if ("limit" in reply) {
    const error = { type: "insufficient_quota", code: "insufficient_quota", message: NO_QUOTA };
    return send(response, 429, {}, { error });
  }
  const call = "tool" in reply && { name: reply.tool, arguments: JSON.stringify(reply.input) };
  const [answer, finish_reason] = call
    ? [{ tool_calls: [{ index: 0, id: newId("call"), type: "function", function: call }] }, "tool_calls"]
    : [{ content: reply.say }, "stop"];
  const parts = [{ role: "assistant", reasoning_content: reply.think }, answer];
  const usage = { prompt_tokens: 20_000, completion_tokens: 10, total_tokens: 20_010 };
  const head = { id: newId("chatcmpl"), created: Math.round(Date.now() / 1000), model };
  if (!stream) {
    const choices = [{ index: 0, finish_reason, message: Object.assign({}, ...parts) }];
    return send(response, 200, {}, { ...head, object: "chat.completion", choices, usage });
  }
  const chunk = (choice) => ({ ...head, object: "chat.completion.chunk", choices: [{ index: 0, ...choice }] });
  const chunks = [...parts.map((delta) => chunk({ delta })), { ...chunk({ delta: {}, finish_reason }), usage }];
  sendData(response, [...chunks.map((each) => JSON.stringify(each)), "[DONE]"]);
}

function answerAsGemini(response, reply: Reply, stream: boolean) {
  if ("limit" in reply) {
    const violations = [{ quotaId: "GenerateRequestsPerDayPerProjectPerModel" }];
    const details = [{ "@type": "type.googleapis.com/google.rpc.QuotaFailure", violations }];
    return send(response, 429, {}, { error: { code: 429, status: "RESOURCE_EXHAUSTED", message: NO_QUOTA, details } });
  }
  const answer = "say" in reply ? { text: reply.say } : { functionCall: { name: reply.tool, args: reply.input } };
  const parts = reply.think ? [{ thought: true, text: reply.think }, answer] : [answer];
  const body = {
    candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }],
    usageMetadata: { promptTokenCount: 20_000, candidatesTokenCount: 10, totalTokenCount: 20_010 },
  };
  return stream ? sendData(response, [JSON.stringify(body)]) : send(response, 200, {}, body);
}

function sendData(response, items: string[]) {
  response
    .writeHead(200, { "content-type": "text/event-stream" })
    .end(items.map((item) => `data: ${item}\n\n`).join(""));
}

function send(response, status: number, headers: object, body: object) {
  response.writeHead(status, { ...headers, "content-type": "application/json" }).end(JSON.stringify(body));
}

function sendEvents(response, events: { type: string }[]) {
  const body = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
  response.writeHead(200, { "content-type": "text/event-stream" }).end(body);
}
