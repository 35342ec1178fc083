import { type HookCall, OCCASIONS } from "../../../agents/agent.ts";
import { hookDialect, readHookCall } from "../../../agents/index.ts";
import type { Context } from "../../../base/context.ts";
import { asObject, parseJson } from "../../../base/json.ts";

// An agent waits for this before and after each of its commands, so all else is imported only once it is needed.

/** Stands in the event's place when a hook hands its work to a process that may outlive it. */
const DETACHED = "detached";

/** `args` are the agent's name and its event. Resolves to what the hook prints, and never throws. */
export async function handleAgentHook(context: Context, args: string[], stdin: string): Promise<string> {
  const [agent = "", event = "", ...rest] = args;
  const silence = (await hookDialect(agent)).reply(null);
  if (context.env.HANDOFF === "0") return silence;
  try {
    if (event === DETACHED) await save(context, agent, rest);
    const call = await readHookCall(agent, event, asObject(parseJson(stdin)));
    const text = call && (await answer(context, call));
    if (text) return (await hookDialect(call.session.provider)).reply(text, event);
  } catch (error) {
    await log(context, `${agent} ${event}`, error).catch(() => {});
  }
  return silence;
}

async function answer(context: Context, call: HookCall): Promise<string | undefined> {
  const { moment, session } = call;
  if (moment.kind === "return") return (await import("./catch-up.ts")).catchUp(context, call);
  if (moment.kind === "compacted") return (await import("./catch-up.ts")).restoreAfterCompaction(context, call);
  if (moment.kind === "start") {
    const { resumesSilently } = await hookDialect(session.provider);
    const news = resumesSilently ? await (await import("./catch-up.ts")).catchUp(context, call) : undefined;
    const text = news ?? (await (await import("./offer.ts")).offerHandoff(context, call));
    await protectEdits(context);
    return text;
  }
  if (moment.kind === "save") {
    // Agents stop a hook after as little as a second, and some write their last record only once it has returned.
    const { detachHook } = await import("./detach.ts");
    await detachHook(context, ["agent", session.provider, DETACHED, moment.occasion, session.id]);
    return undefined;
  }
  const { mayBeObservable } = await import("./observable.ts");
  if (mayBeObservable(moment.command, call.cwd ?? context.cwd)) {
    await (await import("./observe.ts")).observeCommand(context, call, moment);
  }
  return undefined;
}

async function save(context: Context, agent: string, [name, id]: string[]): Promise<void> {
  const occasion = OCCASIONS.find((known) => known === name);
  if (!occasion || !id) return;
  await protectEdits(context);
  await (await import("./save.ts")).saveSession(context, { provider: agent, id }, occasion);
}

/** People edit an agent's settings just before a session, or during one. */
async function protectEdits(context: Context): Promise<void> {
  const repository = await (await import("../../../git/repository.ts")).openRepository(context);
  if (!repository) return;
  const { showEditedFiles } = await import("./install.ts");
  await showEditedFiles(repository).catch((error: unknown) => log(context, "settings", error));
}

async function log(context: Context, event: string, error: unknown): Promise<void> {
  const { openRepository } = await import("../../../git/repository.ts");
  const { logHookError } = await import("../log.ts");
  const repository = await openRepository(context);
  if (repository) logHookError(repository, event, error);
}
