/** `by` may be a stranger's text, so only the known values are shown. */
export function speakerName(by: string | undefined): string {
  if (by === "user" || by === "agent") return `the ${by}`;
  return by === "host" ? "the exporter" : "someone unknown";
}
