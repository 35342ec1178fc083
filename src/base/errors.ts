export type ErrorCode =
  | "usage"
  | "no-repository"
  | "no-session"
  | "not-authorized"
  | "unsupported-format"
  | "unreadable-store"
  | "source-changed"
  | "no-handoff"
  | "ambiguous"
  | "invalid-bundle"
  | "newer-format"
  | "invalid-config"
  | "invalid-summary"
  | "too-large"
  | "active-writer"
  | "conflict"
  | "no-agent"
  | "no-remote"
  | "remote-unreachable"
  | "remote-refused"
  | "no-token"
  | "no-pull-request"
  | "not-published"
  | "policy-refused"
  | "no-key"
  | "rate-limited"
  | "read-failed"
  | "write-failed"
  | "git-failed"
  | "cancelled"
  | "internal";

/** Every failure that the tool expects: `code` is stable, and `hint` names the next step. */
export class HandoffError extends Error {
  override readonly name = "HandoffError";
  readonly code: ErrorCode;
  readonly hint: string;

  constructor(code: ErrorCode, message: string, options: { hint: string; cause?: unknown }) {
    super(message, { cause: options.cause });
    this.code = code;
    this.hint = options.hint;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `ENOENT`-style code of a failed system call. */
export function systemCodeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

/** Why a system call failed, for the brackets of a message: its code if it has one. */
export function reasonOf(error: unknown): string {
  return systemCodeOf(error) ?? messageOf(error);
}

/** For flags or options that make no sense together. */
export function badUsage(message: string, hint: string): HandoffError {
  return new HandoffError("usage", message, { hint });
}

export function invalidConfig(message: string, hint: string): HandoffError {
  return new HandoffError("invalid-config", message, { hint });
}

/** Gives a failure that nobody expected a code and a next step too. */
export function asHandoffError(error: unknown): HandoffError {
  if (error instanceof HandoffError) return error;
  const isOfFiles = /^E(?:ACCES|PERM|ROFS|NOSPC|DQUOT|NOENT|MFILE)$/.test(systemCodeOf(error) ?? "");
  const hint = isOfFiles
    ? "Check that the path exists, that you may use it, and that the disk has room."
    : "Run `git handoff doctor`. If it finds nothing, please report this as a bug.";
  return new HandoffError("internal", messageOf(error), { hint, cause: error });
}
