import { createHash } from "node:crypto";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import { AGENTS } from "../src/agents/index.ts";
import { loadCatalog } from "../src/cli/catalog.ts";
import { commandReference } from "../src/cli/manual/reference.ts";
import { readHandoffText } from "../src/core/bundle/read-handoff.ts";
import { startForge, TOKENS } from "./support/forge-server.ts";
import { PROJECT, test } from "./support/sandbox.ts";

const read = (path: string) => fs.readFileSync(join(PROJECT, path), "utf8");
const blocks = (page: string, language: string) =>
  [...read(page).matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)\\n\`\`\`$`, "gms"))].map(([, text]) => text);
const pages = [
  "README.md",
  "CONTRIBUTING.md",
  ...fs
    .readdirSync(join(PROJECT, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];

test("every git handoff line of the README works, in its order", async ({ sandbox }) => {
  const here = await sandbox.shop();
  const remote = await sandbox.remote(here);
  const there = await sandbox.clone(remote, "there");
  await here.git("switch", "-qc", "discounts");
  here.write("src/discount.js", "export const CODES = {};\n");
  sandbox.plant("codex/limit", here);
  fs.writeFileSync(join(sandbox.bin, "claude"), '#!/bin/sh\necho "started on: $1"\n', { mode: 0o755 });

  const examples = blocks("README.md", "sh").filter((block) => block.startsWith("git handoff"));
  const outputs = [];
  for (const [index, block] of examples.entries()) {
    const { status, stdout, stderr } = await (index < 2 ? here : there).run("sh", ["-ec", block]);
    expect(status, `${block}\n${stderr}`).toBe(0);
    outputs.push(stdout);
  }

  expect(outputs).toHaveLength(6);
  expect(outputs[0]).toContain("started on: [git-handoff resume: codex session");
  expect(outputs[2]).toMatch(/current +passed +npm test/);
  expect(outputs[4]).toMatch(/^## Line 2: .*«expired» «codes»/ms);
  expect(there.read("src/discount.js")).toBe(here.read("src/discount.js"));
  expect(there.read("review.html")).toContain("Add percentage discount codes");
});

test("the README's brief is what the demo prints", async ({ sandbox }) => {
  const steady = (text: string) =>
    text
      .replace(/Handoff \w{8}/g, "Handoff ID")
      .replace(/resets [\d: -]+/g, "resets ")
      .split("\n");
  const printed = steady((await sandbox.folder(".").handoff("demo")).stdout);
  expect(printed).toEqual(expect.arrayContaining(steady(blocks("README.md", "text")[0])));
});

test("the tutorial's commands work in their order, and print what it shows", async ({ sandbox }) => {
  // Where `npm install --global` would have put the package.
  sandbox.folder("prefix/lib/node_modules");
  fs.symlinkSync(PROJECT, join(sandbox.root, "prefix/lib/node_modules/git-handoff"));
  const root = sandbox.folder("forge");
  const forge = await startForge("github", root.dir);
  await root.git("config", "--global", `url.file://${root.dir}/.insteadOf`, `${forge.origin}/`);
  await root.git("init", "-q", "--bare", "acme/shop.git");
  forge.pulls.push({ number: 1, head: "acme/shop", branch: "discounts" });
  const env = {
    npm_config_prefix: join(sandbox.root, "prefix"),
    url: `${forge.origin}/acme/shop.git`,
    GH_ENTERPRISE_TOKEN: TOKENS.dev,
  };

  const steps = [...read("docs/tutorial.md").matchAll(/^```sh\n(.*?)\n```\n(?:\n```text\n(.*?)\n```$)?/gms)];
  // One shell, as the reader has. The trap reports each command that fails.
  const script = [
    "exec 2>&1",
    "trap 'echo \"FAILED $?: $BASH_COMMAND\"' ERR",
    steps.map(([, sh]) => sh).join("\necho NEXT-STEP\n"),
  ];
  const { stdout } = await sandbox.folder("reader").run("bash", ["-c", script.join("\n")], { env });

  expect(stdout.match(/^FAILED .*/gm), stdout).toEqual([
    "FAILED 1: git handoff run -- node --test",
    "FAILED 3: git handoff status",
  ]);
  const lines = (text: string) =>
    text
      .replace(/handoff \w{8}:/g, "handoff ID:")
      .split("\n")
      .filter(Boolean);
  const outputs = stdout.split("NEXT-STEP\n");
  const shown = [...steps.entries()].filter(([, [, , text]]) => text);
  expect(shown).toHaveLength(blocks("docs/tutorial.md", "text").length);
  for (const [index, [, , text]] of shown) expect(lines(outputs[index])).toEqual(expect.arrayContaining(lines(text)));
  expect(forge.comments).toMatchObject([{ body: expect.stringContaining("1 check passed on the head under review") }]);
});

test("the page of agents links to each one's README, under its name for --provider", () => {
  const rows = [...read("docs/agents.md").matchAll(/^\| \[(.+)\]\(\.\.\/src\/agents\/(\w+)\/README\.md\) +\| `\2`/gm)];
  expect(rows.map(([, label, name]) => `${name} ${label}`).sort()).toEqual(
    AGENTS.map(({ name, label }) => `${name} ${label}`).sort(),
  );
});

test("each message that the troubleshooting page quotes is one that the product has", () => {
  const source = fs
    .readdirSync(join(PROJECT, "src"), { recursive: true })
    .filter((path) => path.endsWith(".ts"))
    .map((path) => read(`src/${path}`).toLowerCase())
    .join("\n");
  const quoted = [...read("docs/troubleshooting.md").matchAll(/^\*\*(.+?)\*\*/gm)]
    .flatMap(([, symptom]) => [...symptom.matchAll(/"(.+?)"/g)])
    .flatMap(([, words]) => words.toLowerCase().split(/ ?…,? ?/));
  expect(quoted).toContain("there is no handoff in this repository");
  expect(quoted.filter((words) => !source.includes(words))).toEqual([]);
});

test("the command reference is up to date; `npm run docs` writes it", async () => {
  expect(read("docs/commands.md")).toBe(commandReference(await loadCatalog()));
});

test("the format's test vectors hold", async () => {
  const [bundles, canonical] = [blocks("docs/format.md", "yaml"), blocks("docs/format.md", "text")];
  expect(bundles).toHaveLength(2);
  for (const [index, text] of bundles.entries()) {
    const { bundle } = await readHandoffText(text, "vector");
    expect(createHash("sha256").update(canonical[index]).digest("hex").slice(0, 16)).toBe(bundle.id);
  }
});

test("the format's page names every field of the schema", () => {
  const fields = new Set<string>();
  JSON.parse(read("schemas/bundle.schema.json"), (key, value) => {
    if (key === "properties") for (const field of Object.keys(value)) fields.add(field);
    return value;
  });
  expect([...fields].filter((field) => !new RegExp(`[\`.]${field}[\`:]`).test(read("docs/format.md")))).toEqual([]);
});

test("every link to a section finds its heading", () => {
  const anchorsOf = (page: string) =>
    [...read(page).matchAll(/^#+ (.+)$/gm)].map(([, heading]) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = pages.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#\s]*)#([^)\s]+)\)/g)]
      .filter(([, target, anchor]) => !anchorsOf(target ? join(dirname(page), target) : page).includes(anchor))
      .map(([link]) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
});

test("every link leads somewhere, and the README lists every page", () => {
  for (const page of pages) {
    const targets = [...read(page).matchAll(/\]\((?!https?:|#)([^)#\s]+)/g)].map(([, target]) =>
      join(dirname(page), target),
    );
    expect(
      targets.filter((target) => !fs.existsSync(join(PROJECT, target))),
      page,
    ).toEqual([]);
  }
  expect(pages.slice(1).filter((page) => !read("README.md").includes(`(${page})`))).toEqual([]);
});
