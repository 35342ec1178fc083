import { HandoffError } from "../../base/errors.ts";
import { MIB } from "../../base/limits.ts";
import { oneLine } from "../../base/text.ts";
import type { ObjectReader } from "../object-format.ts";
import type { Location, Login } from "./location.ts";

/** The tip of one ref of a repository, without its history. */
export interface Download {
  readonly location: Location;
  readonly ref: string;
  /** Asked for only when the host wants one, and given to that host alone. */
  login(): Promise<Login | null>;
  readonly maxBytes: number;
  /** Its reason is the error to end with. */
  readonly signal: AbortSignal;
}

export interface Downloaded {
  readonly tip: string;
  readonly objects: ObjectReader;
}

export function tooLarge({ url }: Location, limit: number): HandoffError {
  const size = limit >= MIB ? `${Math.round(limit / MIB)} MiB` : `${limit} bytes`;
  return new HandoffError(
    "too-large",
    `The handoff store at ${url} is larger than the ${size} that are read without a clone.`,
    {
      hint: "Clone the repository with git, and run `git handoff fetch` there.",
    },
  );
}

export function unreachable({ url }: Location, reason: string): HandoffError {
  return new HandoffError("remote-unreachable", `Cannot read ${url}: ${oneLine(reason, 500)}`, {
    hint: "Check the URL, the network and your access with `git ls-remote URL`. Nothing is asked for at a prompt.",
  });
}

export function accessDenied({ url, web }: Location, hadLogin: boolean): HandoffError {
  if (hadLogin) {
    return new HandoffError("remote-refused", `${url} did not accept the token.`, {
      hint: "Check that it has not expired, and that it may read this repository.",
    });
  }
  const secure = web?.protocol === "http:" ? " Over http://, a token is sent only to this machine." : "";
  return new HandoffError("no-token", `${url} asks for a token, and there is none for its server.`, {
    hint: `Set GIT_HANDOFF_TOKEN to one that may read the repository.${secure}`,
  });
}
