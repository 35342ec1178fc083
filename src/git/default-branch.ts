const USUAL_NAMES = ["main", "master", "trunk"];

/** The refs that may be the default branch, the likeliest first. */
export function defaultBranchRefs(remotes: readonly string[]): string[] {
  return [
    ...remotes.flatMap((remote) => ["HEAD", ...USUAL_NAMES].map((name) => `refs/remotes/${remote}/${name}`)),
    ...USUAL_NAMES.map((name) => `refs/heads/${name}`),
  ];
}
