import fs from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { headRecords, parseLine, tailRecords } from "../../../src/agents/kit/json-lines.ts";
import { readLines, splitLines } from "../../../src/agents/kit/lines.ts";
import { createScanner } from "../../../src/agents/kit/scan.ts";
import { filePart, withStoreFile } from "../../../src/agents/kit/store-files.ts";
import { isProcessAlive } from "../../../src/base/processes.ts";
import { test } from "../../support/sandbox.ts";

const save = (sandbox, content) => {
  sandbox.folder(".").write("file", content);
  return join(sandbox.root, "file");
};

describe("a scan", () => {
  test("takes a missing folder for empty, and an unreadable one for a problem", ({ sandbox }) => {
    const scanner = createScanner();
    const notAFolder = save(sandbox, "");
    expect(scanner.entries(sandbox.root, join(sandbox.root, "missing"))).toEqual([]);
    expect(scanner.entries(sandbox.root, notAFolder)).toEqual([]);
    expect(scanner.result.problems).toMatchObject([{ path: notAFolder }]);
  });

  test("follows a link only inside the store", ({ sandbox }) => {
    const store = sandbox.folder("store").dir;
    fs.symlinkSync(sandbox.folder("store/real").dir, join(store, "inside"));
    fs.symlinkSync(sandbox.home, join(store, "outside"));
    const scanner = createScanner();
    expect(scanner.entries(store, store, (name) => name !== "real")).toMatchObject([
      { name: "inside", isFolder: true },
    ]);
    expect(scanner.result.problems).toMatchObject([{ path: join(store, "outside") }]);
  });

  test("goes on past a bad or a vanished file, up to its limit", ({ sandbox }) => {
    const scanner = createScanner(3);
    scanner.add("bad", () => {
      throw new Error("No good");
    });
    scanner.add("gone", () => withStoreFile(join(sandbox.root, "gone"), () => ({ id: "gone" })));
    scanner.add("good", () => ({ id: "good" }));
    expect(scanner.result.truncated).toBe(false);
    scanner.add("late", () => ({ id: "late" }));
    expect(scanner.result).toEqual({
      sessions: [{ id: "good" }],
      problems: [{ path: "bad", code: "unreadable-store", message: "No good" }],
      truncated: true,
    });
  });
});

test("the ends of a file give whole records, as far as the bound goes", ({ sandbox }) => {
  const numbers = Array.from({ length: 40 }, (_, n) => n);
  const path = save(
    sandbox,
    `\uFEFF${numbers.map((n) => JSON.stringify({ n, pad: "é".repeat(5000) })).join("\n")}\n{"to`,
  );
  const look = (end, bytes) => withStoreFile(path, (file, size) => [...end(file, size, { bytes })].map(({ n }) => n));
  expect(look(headRecords, undefined)).toEqual(numbers);
  expect(look(tailRecords, undefined)).toEqual(numbers.toReversed());
  expect([look(headRecords, 25_000), look(tailRecords, 25_000)]).toEqual([
    [0, 1],
    [39, 38],
  ]);
});

test("lines keep their numbers across chunks, blanks and UTF-16", ({ sandbox }) => {
  const long = "é".repeat(300_000);
  for (const encoding of ["utf8", "utf16le"]) {
    const lines = readLines(save(sandbox, Buffer.from(`\uFEFFa\n \r\n${long}\nb`, encoding)));
    expect(Array.from(lines, ({ number, bytes }) => `${number} ${bytes}`)).toEqual(["1 a", `3 ${long}`, "4 b"]);
  }
});

test("a line over the limit is lost alone", () => {
  const chunks = [...Array(33).fill(Buffer.alloc(1024 * 1024, "x")), Buffer.from("\nnext")];
  expect(Array.from(splitLines(chunks), ({ bytes }) => bytes?.toString())).toEqual([undefined, "next"]);
});

test.for([
  ['{"a":"}"}{"a":2}', [{ a: "}" }, { a: 2 }]],
  ['{"a":"to{"a":2}', [undefined, { a: 2 }]],
  ['{"a":1}{"a', [{ a: 1 }, undefined]],
  ["7", [undefined]],
])("the line %s gives what can be saved", ([line, records]) => {
  expect(parseLine(Buffer.from(line))).toEqual(records);
});

test("a part tells growth from change", ({ sandbox }) => {
  const before = { ...filePart(save(sandbox, "one\n")) };
  expect(filePart(save(sandbox, "one\ntwo\n"), before.extent)).toEqual(before);
  expect(filePart(save(sandbox, "uno\ntwo\n"), before.extent).digest).not.toBe(before.digest);
});

test("only the id of one running process is alive", () => {
  expect([process.pid, 2 ** 30, 0, -1, 1.5, "1"].map(isProcessAlive)).toEqual([
    true,
    false,
    false,
    false,
    false,
    false,
  ]);
});
