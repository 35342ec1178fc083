const FLUSH = "0000";
const BAND = { pack: 1, error: 3 };

/** The payloads of git's wire format, in which four hex digits give each line's length. Throws on a server's error. */
function* packetLines(bytes: Buffer): Generator<Buffer> {
  for (let at = 0; at < bytes.length; ) {
    const digits = bytes.toString("latin1", at, at + 4);
    const length = digits === FLUSH ? 4 : Number.parseInt(digits, 16);
    if (!/^[0-9a-f]{4}$/i.test(digits) || length < 4 || at + length > bytes.length) {
      throw new Error("its answer is cut short, or is not that of a git server");
    }
    const line = bytes.subarray(at + 4, at + length);
    if (line[0] === BAND.error) throw new Error(line.toString("utf8", 1));
    if (line.toString("latin1", 0, 4) === "ERR ") throw new Error(line.toString("utf8", 4));
    if (line.length > 0) yield line;
    at += length;
  }
}

/** The pack in a server's answer to a fetch. */
export function packIn(answer: Buffer): Buffer {
  const pack = Buffer.allocUnsafe(answer.length);
  let size = 0;
  for (const line of packetLines(answer)) if (line[0] === BAND.pack) size += line.copy(pack, size, 1);
  return pack.subarray(0, size);
}

/**
 * A server's list of refs, cut down to one ref; null if it lacks that ref. isomorphic-git fails on a list without
 * HEAD, which is what a repository with an unborn default branch sends, so the ref stands in as HEAD too.
 */
export function advertisementOf(ref: string, advertisement: Buffer): Buffer | null {
  let capabilities = "";
  let tip: string | undefined;
  for (const line of packetLines(advertisement)) {
    const [entry = "", offered] = line.toString().trimEnd().split("\0");
    capabilities = offered ?? capabilities;
    if (entry.endsWith(` ${ref}`)) tip = entry.slice(0, -ref.length - 1);
  }
  if (tip === undefined) return null;
  if (!/^[0-9a-f]{40}$/.test(tip)) throw new Error("its objects are not named by SHA-1, which takes git to read");
  const service = packetLine("# service=git-upload-pack\n");
  const refs = packetLine(`${tip} HEAD\0${capabilities}\n`) + packetLine(`${tip} ${ref}\n`);
  return Buffer.from(`${service}${FLUSH}${refs}${FLUSH}`);
}

function packetLine(text: string): string {
  return (Buffer.byteLength(text) + 4).toString(16).padStart(4, "0") + text;
}
