import { createHash } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { parseDocument } from "../../../src/base/parse-document.ts";
import { UNSAFE_CHARACTERS } from "../../../src/base/text.ts";
import { contentId } from "../../../src/core/bundle/ids.ts";
import { listEntryBytes, toYaml } from "../../../src/core/bundle/yaml.ts";
import { awkwardText, runs } from "../../support/arbitraries.ts";

const key = fc.oneof(fc.constantFrom("a", "text", "in_reply_to"), awkwardText);
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    awkwardText,
    awkwardText,
    fc.integer(),
    fc.constantFrom(null, true),
    fc.array(tie("value"), { maxLength: 3 }),
    fc.dictionary(key, tie("value"), { noNullPrototype: true }),
  ),
}));
const documents = fc.record({ first: value, last: value }, { noNullPrototype: true });

function expectRoundTrip(document) {
  const text = toYaml(document);
  expect(text).not.toMatch(new RegExp(UNSAFE_CHARACTERS.source, "u"));
  expect(parse(text, { version: "1.1" })).toEqual(document);
  expect(parseDocument(text, { name: "bundle", code: "invalid-bundle" })).toEqual(document);
}

test("what is written is safe to print, and reads back the same in YAML 1.1 and 1.2", () => {
  fc.assert(fc.property(documents, expectRoundTrip), runs(1000));
});

test.for([
  ...["", " ", "no", "Y", "0123", "1e10", "e10", "1234567890123456", "1_000", "=", "a\tb", "\ud800", "a\u202e"],
  ...["Off", "NULL", "True", "E-5", "a: b", "a #b", "a:", "a\n\ud800"],
])("%j is written in quotes", (text) => {
  expect(toYaml({ text })).toMatch(/^text: ".*"\n$/);
  expectRoundTrip({ text });
  expect(listEntryBytes({ text }, 0)).toBe(Buffer.byteLength(toYaml([{ text }])));
});

test("a word is quoted exactly where the library would, which is how earlier releases wrote it", () => {
  const pieces = fc.constantFrom(
    ..."yYnNoOeE10_.:+-# /",
    "es",
    "ES",
    "ff",
    "FF",
    "ull",
    "ULL",
    "true",
    "TRUE",
    "False",
    "inf",
  );
  const words = fc.array(pieces, { minLength: 1, maxLength: 4 }).map((parts) => parts.join("").trim());
  const options = { compat: "yaml-1.1", singleQuote: false };
  fc.assert(
    fc.property(
      words.filter((word) => /^[A-Za-z/]/.test(word)),
      (text) => void expect(toYaml({ text })).toBe(stringify({ text }, options)),
    ),
    runs(3000),
  );
});

test("text of many lines is a block, no line is folded, and what stands twice is no alias", () => {
  const long = "word ".repeat(40).trim();
  const entry = { text: `One.\n\n  ${long}`, cut: undefined };
  const lines = `  - text: |-\n      One.\n\n        ${long}\n`;
  expect(toYaml({ list: [entry, entry], long })).toBe(`list:\n${lines}${lines}long: ${long}\n`);
});

test("an entry is measured at the bytes that it adds to a document", () => {
  const bytes = (list) => Buffer.byteLength(toYaml({ outer: { list } }));
  fc.assert(
    fc.property(documents, (entry) => void expect(listEntryBytes(entry, 2)).toBe(bytes([1, entry]) - bytes([1]))),
    runs(300),
  );
});

test("an id is the start of the SHA-256 of the canonical JSON, less the id", () => {
  const expected = createHash("sha256").update('{"a":[1,"é\\n"],"b":{"c":null}}').digest("hex").slice(0, 16);
  expect(contentId({ id: "ignored", b: { c: null }, a: [1, "é\n"] })).toBe(expected);
});
