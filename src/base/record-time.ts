import { asTime } from "./json.ts";
import { HOUR } from "./time.ts";

/** Only days that every year has, so that whatever matches is a real time. */
const ISO_TIME =
  /^2\d{3}-(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31)T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d\.\d{3}Z$/;

/** `asTime` for each record of a session. Going through a `Date` costs as much as decoding a short record. */
export function recordTime(value: unknown): string | undefined {
  if (typeof value === "string") return ISO_TIME.test(value) ? value : asTime(value);
  return typeof value === "number" && Number.isInteger(value) && value >= 0 ? timeOfEpoch(value) : asTime(value);
}

/** Records come in order of time, so most share their hour with the one before. */
const latest: { hour: number; prefix: string | undefined } = { hour: -1, prefix: undefined };

function timeOfEpoch(time: number): string | undefined {
  const rest = time % HOUR;
  if (latest.hour !== time - rest) Object.assign(latest, { hour: time - rest, prefix: asTime(time)?.slice(0, 13) });
  const [minutes, seconds] = [Math.floor(rest / 60_000), Math.floor(rest / 1000) % 60];
  return latest.prefix && `${latest.prefix}:${digits(minutes, 2)}:${digits(seconds, 2)}.${digits(rest % 1000, 3)}Z`;
}

function digits(number: number, count: number): string {
  return String(number).padStart(count, "0");
}
