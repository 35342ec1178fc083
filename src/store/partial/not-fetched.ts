import { HandoffError } from "../../base/errors.ts";

interface Noting {
  readonly skipped: ReadonlyMap<string, HandoffError>;
}

/** A partial copy lacks something, and could not fetch it. It is noted in the store's `skipped` too. */
export class NotFetchedError extends HandoffError {
  /** `cause` is the failure of the fetch, if one was made for this. */
  constructor(remote: string, { hint, cause }: { hint: string; cause?: HandoffError }) {
    const fact = `This clone has only some of the handoffs of ${remote}, and lacks one that may matter here.`;
    const reason = cause ? ` ${cause.message.replace(/\.?$/, ".")}` : "";
    super("remote-unreachable", `${fact}${reason} \`git handoff fetch\` brings them all.`, { hint, cause });
  }
}

/** For a reader that can go on with what the clone has. */
export function unlessNotFetched<Value, Fallback>(
  reading: Promise<Value>,
  fallback: Fallback,
): Promise<Value | Fallback> {
  return reading.catch((error: unknown) => {
    if (error instanceof NotFetchedError) return fallback;
    throw error;
  });
}

/** Why answers from a snapshot may be incomplete: one error for each remote. */
export function notFetchedIn({ skipped }: Noting): HandoffError[] {
  return [...skipped.values()].filter((error) => error instanceof NotFetchedError);
}

/** For a result that would be wrong if anything was missed. */
export function requireFetched(snapshot: Noting): void {
  const [missed] = notFetchedIn(snapshot);
  if (missed) throw missed;
}

/** The notices, and what was missed since they were gathered. */
export function withNotFetched(notices: readonly string[], snapshot: Noting | null): string[] {
  const missed = snapshot ? notFetchedIn(snapshot).map(({ message }) => message) : [];
  return [...notices, ...missed.filter((message) => !notices.includes(message))];
}
