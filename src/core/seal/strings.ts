import { isObject } from "../../base/json.ts";

/** Fields that hold an id, a time or a keyword of ours. Masking one of them would only break the bundle. */
const OWN_FIELDS = new Set([
  ...[
    "id",
    "parent",
    "from",
    "head",
    "base",
    "patch_id",
    "fingerprint",
    "blob",
    "result_tree",
    "patch_sha256",
    "digest",
  ],
  ...["at", "created_at", "started_at", "updated_at", "handed_over_at", "resets_at"],
  ...[
    "by",
    "via",
    "kind",
    "trigger",
    "state",
    "status",
    "change",
    "outcome",
    "evidence",
    "reason",
    "ended",
    "mode",
    "code",
    "withheld",
  ],
]);

/** A copy in which every other string has been through `change`, and no field is undefined. */
export function mapStrings<Value>(value: Value, change: (text: string) => string): Value {
  if (typeof value === "string") return change(value) as Value;
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change)) as Value;
  if (!isObject(value)) return value;
  const copy: Record<string, unknown> = {};
  for (const field in value) {
    const item = value[field];
    if (item !== undefined)
      copy[field] = OWN_FIELDS.has(field) || isName(field, item) ? item : mapStrings(item, change);
  }
  return copy as Value;
}

function isName(field: string, value: unknown): boolean {
  if (typeof value !== "string") return false;
  // Some agents' ids look like tokens, and a masked one would part a session from its task.
  if (field === "session_id") return /^[\w.-]{1,128}$/.test(value);
  // A file's number and a line's. Nearly every entry has its own, so these are half of all strings.
  return field === "ref" && /^\d{1,3}:\d{1,8}$/.test(value);
}
