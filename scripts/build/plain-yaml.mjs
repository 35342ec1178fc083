import { join } from "node:path";

/**
 * yaml's build for Node asks the environment at each token whether to print it. That is slow, and with `LOG_TOKENS` set
 * it would write into our output. Its other build has no such switch.
 */
export function plainYaml(root) {
  return { yaml: join(root, "node_modules/yaml/browser/index.js") };
}
