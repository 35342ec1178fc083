const HOME = /(?<![\w.~/-])(?:\/(?:home|Users)\/[\w.-]+|\/root(?![\w.-])|[A-Za-z]:[\\/]+Users[\\/]+[\w.-]+)/g;

/** Makes paths under `roots` relative, and writes home folders as `~`. */
export function createPathMasker(roots: readonly string[], home: string): (text: string) => string {
  const folder = (path: string) => `(?<![\\w.~/-])${path.replace(/[^\w/]/g, "\\$&")}`;
  const longestFirst = roots.filter((root) => root.length > 1).toSorted((a, b) => b.length - a.length);
  const rootPatterns = longestFirst.map((root) => new RegExp(`${folder(root)}(?:(/)(?=[\\w.])|(?![\\w-]))`, "g"));
  const homes = home.length > 1 ? [new RegExp(`${folder(home)}(?![\\w-])`, "g"), HOME] : [HOME];
  return (text) => {
    const relative = rootPatterns.reduce((rest, root) => rest.replace(root, (_, slash) => (slash ? "" : ".")), text);
    return homes.reduce((rest, pattern) => rest.replace(pattern, "~"), relative);
  };
}
