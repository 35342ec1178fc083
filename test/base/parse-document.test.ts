import { expect, test } from "vitest";
import { parseDocument } from "../../src/base/parse-document.ts";

const parse = (text) => parseDocument(text, { name: "a.yaml", code: "invalid-bundle" });
const flow = (depth) => `${"[".repeat(depth)}1${"]".repeat(depth)}`;
const block = (depth) => `${Array.from({ length: depth }, (_, level) => `${" ".repeat(level)}a:`).join("\n")} 1`;

test("YAML and JSON give plain data", () => {
  expect(parse("a: [1, no, '*x', 2 * 3]\nb: |\n  *bold*\n")).toEqual({ a: [1, "no", "*x", "2 * 3"], b: "*bold*\n" });
  expect(parse('{\n\t"a": {"b": null}\n}')).toEqual({ a: { b: null } });
  expect(parse("a: !!binary aGk=\nb: !!timestamp 2026-01-02")).toEqual({ a: "aGk=", b: "2026-01-02" });
  expect(parse("# empty")).toBeNull();
});

test("a __proto__ key is a key like any other", () => {
  const value = parse("__proto__: {admin: true}");
  expect(Object.keys(value)).toEqual(["__proto__"]);
  expect(value.admin).toBeUndefined();
});

test.for([flow, block])("64 levels are read, and no more", (nest) => {
  expect(JSON.stringify(parse(nest(64))).match(/[[{]/g)).toHaveLength(64);
  expect(() => parse(nest(65))).toThrow("more than 64 levels");
});

test.for([
  ["a: &x [1]\nb: *x", "a.yaml, line 2: YAML aliases are not allowed"],
  ["a: 1\nb: 2\na: 3", 'a.yaml, line 3: the key "a" appears twice'],
  ["a: 1\n---\nb: 2", "a.yaml, line 2: a second document"],
  ["a: 1\n[b]: 2", "a.yaml, line 2: a key must be plain text"],
  ['a: 1\nb: "open', "a.yaml, line 2: Missing closing"],
  ["a:\u00a01\nb: 2", "a.yaml, line 1: a no-break space"],
  ['// note\n{"a": 1}', "a.yaml, line 1: only comments that start with #"],
  ["```yaml\na: 1\n```", "a.yaml, line 1: a Markdown code fence"],
  ["{}\n]", "a.yaml, line 2: Unexpected"],
  ["[".repeat(500_000), "a.yaml, line 1: it is nested"],
  ["- ".repeat(400_000), "a.yaml, line 1: it is nested"],
  [`a: 1${"\n".repeat(300_000)}`, "more than 250000 values, signs and line ends"],
  [`[${"[],".repeat(60_000)}]`, "a.yaml, line 1: it has more than 50000 lists and maps"],
])("refusal %#", ([text, message]) => {
  expect(() => parse(text)).toThrow(
    expect.objectContaining({ code: "invalid-bundle", message: expect.stringContaining(message) }),
  );
});

test("the largest bundle is read, though it holds nothing but short paths", () => {
  const entry = "  - path: src/a/b/cd.ts\n    change: added\n";
  const count = Math.floor((2 ** 20 - 10) / entry.length);
  expect(parse(`files:\n${entry.repeat(count)}`).files).toHaveLength(count);
});

test("the size is counted in bytes", () => {
  expect(() => parse(`a: ${"é".repeat(2 ** 19)}`)).toThrow(expect.objectContaining({ code: "too-large" }));
});
