import type { Provider } from "../agent.ts";

/** Stands for any agent that has no reader of its own. Its sessions come only through `--file`. */
export const agent: Provider = {
  name: "generic",
  label: "Generic",
  stores: () => [],
  resumeCommand: () => undefined,
  reader: async () => (await import("./reader.ts")).reader,
};
