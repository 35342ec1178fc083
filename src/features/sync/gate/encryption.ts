import { HandoffError } from "../../../base/errors.ts";
import { shortId } from "../../../base/text.ts";
import type { Policy, Settings } from "../../../config/settings.ts";
import { encryptedHistory } from "../../../store/encryption/marks.ts";
import type { Entry } from "../../../store/entry.ts";
import { nameOf } from "../../../store/layout.ts";
import type { Snapshot } from "../../../store/snapshot.ts";
import type { Destination } from "./destination.ts";

/** Says that no word of a handoff may leave in plain text. */
export interface Encryption {
  /** Each listed key, and the file that lists it. */
  recipients: ReadonlyMap<string, string>;
}

export function hasMode({ policies }: Settings, mode: "open" | "encrypted"): boolean {
  return policies.some(({ config }) => config.publish?.mode === mode);
}

/**
 * `strictest` adds the settings of the place where a handoff was made. Their list counts only where today's have none,
 * since an old branch still names keys that were removed.
 */
export function encryptionIn(today: Settings, strictest = today): Encryption | null {
  if (!hasMode(strictest, "encrypted")) return null;
  const recipients = listedIn(today.policies);
  return { recipients: recipients.size > 0 ? recipients : listedIn(strictest.policies) };
}

function listedIn(policies: readonly Policy[]): Map<string, string> {
  return new Map(policies.flatMap(({ file, config }) => config.publish?.recipients?.map((key) => [key, file]) ?? []));
}

/** Why a handoff must not leave in plain text although `publish.mode` is not `encrypted`; null if it may. */
export async function plainTextRefusal(
  settings: Settings,
  store: Snapshot,
  entry: Entry,
  destination: Destination,
): Promise<HandoffError | null> {
  const refusal = (cause: string, release = " To publish for all to read, set it to open."): HandoffError =>
    new HandoffError(
      "policy-refused",
      `${destination.label} is not allowed in plain text: ${cause}. Nothing was sent.`,
      {
        hint: `Set publish.mode to encrypted here, with publish.recipients.${release}`,
      },
    );
  // A later handoff repeats the words of earlier ones, so this goes by the task.
  const history =
    entry.encrypted && !entry.local ? "received" : await encryptedHistory(store, entry.task, nameOf(entry));
  const task = `the task of handoff ${shortId(entry.id)}`;
  if (history === "received") return refusal(`${task} arrived encrypted`, "");
  const sign = signOfEncryption(settings, [
    history && `${task} was published encrypted`,
    destination.wasEncrypted && "you publish encrypted there",
  ]);
  return sign ? refusal(sign) : null;
}

/** What shows that encryption is meant although no file sets it: a list of recipients, or else one of `others`. */
export function signOfEncryption(
  settings: Settings,
  others: readonly (string | false | null | undefined)[],
): string | null {
  // A branch that was cut before the setting, or a line that was left out, is no decision to publish openly.
  if (hasMode(settings, "open")) return null;
  const [listing] = listedIn(settings.policies).values();
  if (listing) return `${listing} has publish.recipients, but no publish.mode`;
  const other = others.find(Boolean);
  return other ? `${other}, and publish.mode is not set here` : null;
}
