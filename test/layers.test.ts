import fs from "node:fs";
import { join, posix } from "node:path";
import { expect, test } from "vitest";
import { PROVIDERS } from "../src/agents/index.ts";
import { PROJECT } from "./support/sandbox.ts";

const FEATURES =
  "sessions sync find status export close show search why resume run forget hooks pr doctor welcome".split(" ");

/** A folder imports only from itself and from those before it. */
const ORDER = [
  ..."base core git agents config forges views store workspace project terminal".split(" "),
  ...FEATURES.map((name) => `features/${name}`),
  ..."library mcp cli".split(" "),
];

const SOURCE = join(PROJECT, "src");
const files = fs
  .readdirSync(SOURCE, { recursive: true, encoding: "utf8" })
  .filter((path) => path.endsWith(".ts"))
  .map((path) => ({ path: path.replaceAll("\\", "/"), text: fs.readFileSync(join(SOURCE, path), "utf8") }));

const imports = files.flatMap(({ path, text }) =>
  [...text.matchAll(/(?:\bfrom |\bimport\(\s*|^import )"([^"]+)"/gm)].map(([, name]) => ({
    from: path,
    to: name.startsWith(".") ? posix.join(posix.dirname(path), name) : name,
    isOurs: name.startsWith(".") && name.endsWith(".ts"),
  })),
);

/** The package's entry points, at the top of `src`, belong to the library. */
const rankOf = (path) =>
  path.includes("/") ? ORDER.findIndex((folder) => path.startsWith(`${folder}/`)) : ORDER.indexOf("library");

const importsWhere = (breaksRule) => imports.filter(breaksRule).map(({ from, to }) => `${from} imports ${to}`);

const filesWith = (pattern) => files.filter(({ text }) => pattern.test(text)).map(({ path }) => path);

test("every file is in a folder that has its place in the order", () => {
  expect(imports.length).toBeGreaterThan(files.length);
  expect(files.map(({ path }) => path).filter((path) => rankOf(path) < 0)).toEqual([]);
});

test("imports point one way", () => {
  expect(importsWhere(({ from, to, isOurs }) => isOurs && rankOf(to) > rankOf(from))).toEqual([]);
});

test("only commands and their prompts use the terminal", () => {
  const mayPrint = /^(?:terminal|cli)\/|(?:command|option|picker)\.ts$/;
  expect(importsWhere(({ from, to }) => to.startsWith("terminal/") && !mayPrint.test(from))).toEqual([]);
});

test("core and views do no I/O", () => {
  const doesIo = /^(?:node:(?:fs|child_process|os|process|net|http)|git\/|forges\/|base\/(?:processes|programs))/;
  expect(importsWhere(({ from, to }) => /^(?:core|views)\//.test(from) && doesIo.test(to))).toEqual([]);
});

test("one file finds and starts every program", () => {
  const startsPrograms = /^(?:(?:node:)?(?:child_process|cluster)|cross-spawn|which|execa)$/;
  expect(importsWhere(({ to }) => startsPrograms.test(to))).toEqual([
    "base/programs.ts imports node:child_process",
    "base/programs.ts imports cross-spawn",
    "base/programs.ts imports node:child_process",
  ]);
  // A shell would search by its own rules, and `require` would get past the list of imports.
  expect(filesWith(/\bshell: (?:true|.*win32)|(?:require|getBuiltinModule)\(.*child_process/)).toEqual([]);
});

test("only `run` leaves relative entries in a program's PATH", () => {
  expect(filesWith(/\bspawnCheck\b/).sort()).toEqual(["base/programs.ts", "features/run/pass-through.ts"]);
});

test("nothing calls what some versions of Node get wrong for a Windows path that is not ASCII", () => {
  // base/files.ts has removeFile() and removeTree().
  expect(filesWith(/\b(?:rmSync|cpSync)\(/)).toEqual([]);
});

/** The folder in `agents/` that a file is in, if any. */
const agentFolderOf = (path) => /^agents\/([^/]+)\//.exec(path)?.[1];

test("every agent's folder is listed, and has what an agent needs", () => {
  const folders = new Set(files.map(({ path }) => agentFolderOf(path)));
  // DevSpace runs other agents, and has no sessions of its own.
  for (const other of [undefined, "kit", "devspace"]) folders.delete(other);
  expect(PROVIDERS.map(({ name }) => name).sort()).toEqual([...folders].sort());
  for (const { name, hooks } of PROVIDERS) {
    const present = fs.readdirSync(join(SOURCE, "agents", name));
    expect(present, name).toEqual(expect.arrayContaining(["agent.ts", "reader.ts", "README.md"]));
    expect(present.includes("hooks.ts"), name).toBe(hooks !== undefined);
  }
});

test("other code knows the agents only by their list and their interface", () => {
  expect(importsWhere(({ from, to }) => !from.startsWith("agents/") && agentFolderOf(to))).toEqual([]);
});

test("an agent imports only from its own folder, the interface, the kit, core and base, or from what it is a fork of", () => {
  const isShared = (path) => /^(?:agents\/agent\.ts$|agents\/kit\/|core\/|base\/)/.test(path);
  expect(
    importsWhere(
      ({ from, to, isOurs }) =>
        isOurs && agentFolderOf(from) && agentFolderOf(to) !== agentFolderOf(from) && !isShared(to),
    ),
  ).toEqual(["agents/kilo/reader.ts imports agents/opencode/reader.ts"]);
});

test("no other code holds an agent's name or label to compare with", () => {
  const words = PROVIDERS.flatMap(({ name, label }) => [name, label]).join("|");
  const literal = new RegExp(`["'](?:${words})["']`, "g");
  const found = files.flatMap(({ path, text }) =>
    agentFolderOf(path) ? [] : (text.match(literal) ?? []).map((name) => `${path} holds ${name}`),
  );
  // These name the view `continue`, or use the word as a verb.
  const namesakes =
    /^(?:library\/options|mcp\/(?:resources|tools\/read-handoff)|features\/show\/show(?:-pull)?|views\/brief\/situation)\.ts holds "continue"$/i;
  expect(found.filter((line) => !namesakes.test(line))).toEqual([]);
});

test("a reader's errors call its agent by the label", () => {
  const labels = files.flatMap(({ path, text }) =>
    [...text.matchAll(/(?:unsupportedFormat\(|^ {2}label: )"([^"]+)"/gm)]
      .filter(() => agentFolderOf(path))
      .map(([, label]) => `${agentFolderOf(path)}: ${label}`),
  );
  expect(new Set(labels)).toEqual(new Set(PROVIDERS.map(({ name, label }) => `${name}: ${label}`)));
});
