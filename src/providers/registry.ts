import { AGENT_LABELS } from "../core/agents.ts";
import type { Provider } from "./provider.ts";

export async function loadProviders(): Promise<Provider[]> {
  const names = Object.keys(AGENT_LABELS);
  const found = await Promise.allSettled(names.map(async (name) => import(`./${name}/provider.ts`)));
  return found.flatMap((module) => (module.status === "fulfilled" ? [module.value.provider as Provider] : []));
}
