import { endOf, scan } from "../scan.ts";
import { isPlaceholder } from "../shapes.ts";
import type { Finding } from "../spans.ts";

/** Passwords that may hold spaces or look like words, where the shape of the whole record gives them away. */
const RECORDS = [
  // An ADO or ODBC connection string, in which only a semicolon ends the value.
  /(?<=\b(?:server|host|source|database|catalog|id|uid|user)=[^;\n]{1,100}; ?)(?:password|pwd)=([^;\n"'{]{3,100})(?=;)/gi,
  // A row of .pgpass: host, port, database, user and password.
  /(?<=^|[\s"'])(?:[a-z][\w.-]{0,100}|\*|\d{1,3}(?:\.\d{1,3}){3}):(?:[56]\d{3}|\*):[a-z*][\w-]{0,63}:[a-z][\w-]{0,63}:([^\s"':]{4,100})(?=$|[\s"'])/g,
  /\bpassphrase(?: is|:| ?=)? ?["“]([a-z]{2,20}(?: [a-z]{2,20}){3,11})(?=["”])/gi,
  // The twelve or more words from which a wallet's keys are derived.
  /(?:mnemonic|(?:seed|recovery).?phrase)["']?(?: is:?|:| ?=)\s{0,2}["'`]?([a-z]{3,8}(?: [a-z]{3,8}){11,23})(?=["'`.\r\n]|$)/gi,
];

export function findRecordPasswords(text: string): Finding[] {
  return RECORDS.flatMap((pattern) =>
    scan(text, pattern, (match) => {
      const value = match[1] ?? "";
      return isPlaceholder(value) ? undefined : { start: endOf(match) - value.length, end: endOf(match) };
    }),
  );
}
