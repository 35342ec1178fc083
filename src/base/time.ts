import { HandoffError } from "./errors.ts";
import { oneLine, plural } from "./text.ts";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

// A bare `m` is left out: six months must not be taken for six minutes.
const UNITS: readonly [RegExp, number][] = [
  [/^s(?:ec(?:ond)?s?)?$/, 1000],
  [/^min(?:ute)?s?$/, MINUTE],
  [/^h(?:ours?)?$/, HOUR],
  [/^d(?:ays?)?$/, DAY],
  [/^w(?:eeks?)?$/, 7 * DAY],
  [/^mo(?:nths?)?$/, 30 * DAY],
  [/^y(?:ears?)?$/, 365 * DAY],
];

/** NaN for no time, which is neither before nor after any other. */
export function timeOf(time: string | null | undefined): number {
  return Date.parse(time ?? "");
}

export function age(time: string, now: Date): string {
  const minutes = Math.floor((now.getTime() - Date.parse(time)) / MINUTE);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  if (minutes < 48 * 60) return `${Math.floor(minutes / 60)} h ago`;
  return `${plural(Math.floor(minutes / (24 * 60)), "day")} ago`;
}

/** Such as `2026-12-25 09:22 UTC`. The date is left out if it is that of `sameDayAs`. */
export function clockTime(time: string, sameDayAs?: string): string {
  const [day, clock] = new Date(time).toISOString().split("T");
  const dated = sameDayAs === undefined || !new Date(sameDayAs).toISOString().startsWith(`${day}T`);
  return `${dated ? `${day} ` : ""}${clock?.slice(0, 5)} UTC`;
}

/** The milliseconds in an age such as `90d`, `6 months` or, as git writes it, `2.weeks`. */
export function parseDuration(text: string): number {
  const [, count, unit = ""] = /^(\d{1,9})[ .]?([a-z]+)$/.exec(text.trim().toLowerCase()) ?? [];
  const length = UNITS.find(([spelling]) => spelling.test(unit))?.[1];
  if (length) return Number(count) * length;
  throw new HandoffError("usage", `"${oneLine(text, 40)}" is not an age.`, {
    hint: "Give a whole number and one of s, min, h, d, w, mo and y, such as 90d.",
  });
}

/** The moment that lies an age such as `90d` before now, for `--since` and `--older-than`. */
export function timeAgo(age: string, now: Date): Date {
  return new Date(Math.max(0, now.getTime() - parseDuration(age)));
}
