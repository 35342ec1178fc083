import { HandoffError } from "../../base/errors.ts";
import { DOCUMENT } from "../../base/limits.ts";
import { damaged, ENTRY_BYTES, type EntryRecord, parseRecord } from "../entry.ts";
import { CARRIED_KINDS, type CarriedFiles } from "../handoff-files.ts";
import { idOfName } from "../layout.ts";
import type { Archive } from "./age.ts";

// What is inside an encrypted handoff. docs/format.md describes it for other readers: add to it, and change nothing.

const BUNDLE = "handoff.yaml";
const SIGNATURE = `${BUNDLE}.sig`;
const ENTRY = "entry.json";
const RECIPIENTS = "recipients.txt";

export interface Contents {
  record: EntryRecord;
  text: string | Buffer;
  /** Named as beside a bundle file, so that the unpacked archive can be resumed as it is. */
  carried: CarriedFiles;
  signature?: Buffer | undefined;
  /** As its publisher says. It only tells whether encrypting it again would add a reader. */
  recipients: readonly string[];
}

export function toArchive({ record, text, carried, signature, recipients }: Contents): Archive {
  const archive = new Map([[BUNDLE, text]]);
  for (const kind of CARRIED_KINDS) if (carried[kind]) archive.set(`${BUNDLE}.${kind}`, carried[kind]);
  if (signature) archive.set(SIGNATURE, signature);
  return archive.set(ENTRY, `${JSON.stringify(record)}\n`).set(RECIPIENTS, `${recipients.join("\n")}\n`);
}

/** Anyone can encrypt for a public key, so this is a stranger's text. The bundle is checked when it is read. */
export function fromArchive(archive: ReadonlyMap<string, Buffer>, name: string): Contents | HandoffError {
  const [text, entry] = [archive.get(BUNDLE), archive.get(ENTRY)];
  const record = parseRecord(entry && entry.length <= ENTRY_BYTES ? entry : null, name);
  if (record instanceof HandoffError) return record;
  if (!text) return damaged(idOfName(name), "has no bundle inside");
  const carried = Object.fromEntries(CARRIED_KINDS.map((kind) => [kind, archive.get(`${BUNDLE}.${kind}`)]));
  return {
    record,
    text,
    carried,
    recipients: archive.get(RECIPIENTS)?.toString("latin1", 0, DOCUMENT.bytes).match(/\S+/g) ?? [],
    signature: archive.get(SIGNATURE),
  };
}
