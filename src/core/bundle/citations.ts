import type { Bundle } from "./schema.ts";

/** In a bundle that is about to be shown, it stands for any handoff that the reader cannot open. */
export const UNAVAILABLE = "0000000000000000";

/** The earlier handoffs that a bundle names. */
export function citedIn(bundle: Bundle): string[] {
  const ids = new Set(bundle.task.parent ? [bundle.task.parent] : []);
  mapOrigins(bundle, (id) => ids.add(id) && id);
  return [...ids];
}

/** Most of a chain is never published, and a session can be taken over without ever being stored. */
export function citingOnly(bundle: Bundle, available: readonly string[]): Bundle {
  const shown = mapOrigins(bundle, (id) => (available.includes(id) ? id : UNAVAILABLE));
  return { ...shown, task: { ...bundle.task, parent: available.find((id) => id === bundle.task.parent) ?? null } };
}

/** Whatever is inherited names its handoff in a field `from`. */
function mapOrigins(bundle: Bundle, map: (id: string) => string): Bundle {
  const json = JSON.stringify(bundle);
  if (!json.includes('"from":')) return bundle;
  return JSON.parse(json, (key, value) => (key === "from" && typeof value === "string" ? map(value) : value));
}
