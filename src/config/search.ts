import { join } from "node:path";
import { cosmiconfig, type Options, type PublicExplorer } from "cosmiconfig";
import { parseRepositoryConfig, type RepositoryConfig } from "./parse-config.ts";

/**
 * Lets cosmiconfig choose among files that are known to be small and inside the repository. `texts` has each one
 * decoded, by its path from `root`, since cosmiconfig itself reads only UTF-8.
 */
export async function searchConfig(
  root: string,
  texts: ReadonlyMap<string, string>,
): Promise<(RepositoryConfig & { name: string }) | null> {
  // cosmiconfig sees only validated settings, so there is no `$import` for it to follow.
  const load = async (path: string) => {
    const file = [...texts].find(([name]) => join(root, name) === path);
    return file ? { name: file[0], ...(await parseRepositoryConfig(file[1], file[0])) } : null;
  };
  const extensions = ["noExt", ".json", ".yaml", ".yml", ".js", ".cjs", ".mjs", ".ts"];
  const explorer = createExplorer({
    searchPlaces: [...texts.keys()],
    searchStrategy: "none",
    loaders: Object.fromEntries(extensions.map((extension) => [extension, load])),
    packageProp: [],
    cache: false,
  });
  return (await explorer.search(root))?.config ?? null;
}

/**
 * While it builds an explorer, cosmiconfig loads its own config from the current directory, and runs it if that is
 * `.config/config.js`. No option turns this off, so for that one synchronous call the directory is a path that holds
 * nothing. `process.chdir` would do, but it throws in a worker and moves other pending file operations.
 */
function createExplorer(options: Partial<Options>): PublicExplorer {
  const { cwd } = process;
  process.cwd = () => process.execPath;
  try {
    return cosmiconfig("handoff", options);
  } finally {
    process.cwd = cwd;
  }
}
