export const STORE_REF = "refs/handoff/store";
export const NOTES_REF = "refs/notes/handoff";
export const TRACKING_ROOT = "refs/handoff-remotes/";

const NAMESPACE = "refs/handoff/";

/** Where a remote's store is kept here. `ref` is its name on the remote. */
export function trackingRef(remote: string, ref: string): string {
  return `${TRACKING_ROOT}${remote}/${trackedName(ref)}`;
}

export function trackingNotesRef(remote: string): string {
  return `${NOTES_REF}-${remote}`;
}

/** The remote whose store a local ref tracks, if it does. */
export function remoteOfTrackingRef(localRef: string, ref: string): string | undefined {
  const suffix = `/${trackedName(ref)}`;
  if (!localRef.startsWith(TRACKING_ROOT) || !localRef.endsWith(suffix)) return undefined;
  return localRef.slice(TRACKING_ROOT.length, -suffix.length);
}

/** Patterns, so that a fetch succeeds where the remote has no store yet. They suit `remote.NAME.fetch` too. */
export function fetchRefspecs(remote: string, ref: string): string[] {
  return [
    `+${ref}*:${trackingRef(remote, ref)}*`,
    // With the star at the end, pruning for `origin` would delete the notes of a remote named `origin2`.
    `+refs/notes/*handoff:refs/notes/*handoff-${remote}`,
  ];
}

/** It agrees with the refspec `+refs/handoff/*:refs/handoff-remotes/NAME/*`. */
function trackedName(ref: string): string {
  return ref.startsWith(NAMESPACE) ? ref.slice(NAMESPACE.length) : "store";
}
