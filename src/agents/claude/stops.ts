import { asInteger, asObject, asTime, type JsonObject } from "../../base/json.ts";
import { DAY, MINUTE } from "../../base/time.ts";
import type { EventOf, StopReason } from "../../core/bundle/events.ts";
import { blocksOf, textsOf } from "./records.ts";

/** As in "resets 3pm (Europe/Berlin)" and "resets Feb 3, 9:30am (UTC)". */
const RESET_TIME = /resets (?:([A-Z][a-z]{2} \d{1,2})(?:,| at) )?(\d{1,2})(?::(\d\d))?([ap]m) \(([\w/+-]{1,40})\)/;
/** No limit lasts longer than a week. */
const MOST_DAYS = 8;

/** For a record with `isApiErrorMessage`. Fields come first, since the wording changes between versions. */
export function stopOfError(record: JsonObject, at: string | undefined): EventOf<"stop"> {
  const text = textsOf(blocksOf(record)).join("\n");
  const reason = reasonOf(record, text);
  if (reason !== "usage_limit") return { kind: "stop", reason };
  const seconds = asInteger(asObject(record.quotaLimits).resetsAt) ?? Number(/\|(\d{10})$/.exec(text)?.[1]);
  const resetsAt = asTime(seconds * 1000) ?? (at && resetTimeIn(text, Date.parse(at)));
  return { kind: "stop", reason, ...(resetsAt && { resetsAt }) };
}

function reasonOf({ error, apiError, apiErrorStatus, quotaLimits }: JsonObject, text: string): StopReason {
  if (apiError === "usage_limit_reached" || asObject(quotaLimits).status === "rejected") return "usage_limit";
  if (/prompt is too long|context (?:window|limit)/i.test(text)) return "context_limit";
  if (text.startsWith("API Error")) {
    return error === "rate_limit" || apiErrorStatus === 429 || text.startsWith("API Error: 429")
      ? "rate_limit"
      : "error";
  }
  return error === "rate_limit" || /limit reached|hit your .{0,30}limit/i.test(text) ? "usage_limit" : "error";
}

/** Old clients give only a time of day in the user's zone: this is the next moment at which clocks there show it. */
function resetTimeIn(text: string, after: number): string | undefined {
  const [, date, hour, minute = "0", half, timeZone] = RESET_TIME.exec(text) ?? [];
  if (!timeZone) return undefined;
  const timeOfDay = (((Number(hour) % 12) + (half === "pm" ? 12 : 0)) * 60 + Number(minute)) * MINUTE;
  try {
    const offsetAt = zoneOffsets(timeZone);
    const today = Math.floor((after + offsetAt(after)) / DAY) * DAY;
    for (let day = 0; day <= MOST_DAYS; day++) {
      const wallClock = today + day * DAY + timeOfDay;
      const [, dayOfMonth, month] = new Date(wallClock).toUTCString().split(" ");
      const moment = wallClock - offsetAt(wallClock - offsetAt(after));
      if (moment > after - MINUTE && (!date || date === `${month} ${Number(dayOfMonth)}`)) return asTime(moment);
    }
  } catch {
    // A zone that this system does not know.
  }
  return undefined;
}

function zoneOffsets(timeZone: string): (moment: number) => number {
  const format = new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
  return (moment) => {
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(format.format(moment)) ?? [];
    return (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * MINUTE;
  };
}
