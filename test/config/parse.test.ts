import { expect, test } from "vitest";
import { parseRepositoryConfig, parseUserConfig } from "../../src/config/parse-config.ts";

test.for([
  ["omit: []\nmaxByts: 5000", 'line 2: there is no setting "maxByts".', "Did you mean maxBytes?"],
  ["max_bytes: 5000", 'line 1: there is no setting "max_bytes".', "Did you mean maxBytes?"],
  ["redact:\n\n  pattern: [a]", 'line 3: there is no setting "redact.pattern".', "Did you mean redact.patterns?"],
  ["test:\n  commands: [a]", 'line 2: there is no setting "test.commands".', "Did you mean tests.commands?"],
  ["redcat:", 'line 1: there is no setting "redcat".', "Did you mean redact?"],
  ["required: [a]", 'line 1: there is no setting "required".', "Did you mean tests.required?"],
  ["colour: red", 'line 1: there is no setting "colour".', "Use one of: maxBytes, omit,"],
  ["__proto__: {a: 1}", 'line 1: there is no setting "__proto__.a".', "Use one of"],
  ["omit:\n  - plan\n  - converstion", "line 3: omit must name a section.", "Did you mean conversation?"],
  ["maxBytes: 100", "line 1: maxBytes must be a number of bytes from 4096 to 1048576.", "Correct"],
  ["maxBytes: {a: 1}", "line 1: maxBytes must be a number of bytes", "Correct"],
  ["tests: [a]", "line 1: tests is a group of settings", "Set tests.commands or tests.required."],
  ["redact:\n  allow: [123456]", "line 2: redact.allow must be text; put it in quotes.", "Correct"],
  ["redact:\n  patterns:\n  - ok\n  - '(a'", "line 4: redact.patterns has an invalid pattern", "RE2"],
  ["redact: {patterns: ['(abcdefgh){1000}']}", "line 1: redact.patterns has a pattern that is too large.", "Shorten"],
  ["tests: {commands: a}\ntests.commands: b", "line 2: tests.commands is set twice.", "Join"],
  ["remote: --upload-pack=x", "line 1: remote must be the name of a remote", "Correct"],
  ["ref: store", "line 1: ref must be a full ref name", "Correct"],
  ["ref: refs/a/b..c", "line 1: ref is not a ref name that git accepts.", "Correct"],
  ["allowedRoots: [work]", "line 1: allowedRoots must be an absolute path", "Correct"],
  ["forge: {url: 'https://forge.invalid'}", "line 1: forge.url needs forge.kind", "github"],
  ["# sizes\nmaxBytes:\u00a05000\n\n# sections\nomit: []", "line 2: a no-break space", "Fix that line"],
  ['changes:\n  exclude: ["a\\0"]', "line 2: changes.exclude must not hold a NUL", "Correct"],
  ["maxBytes = 5000", "line 1: this is not a set of settings.", "name: value"],
  ["omit: []\n\tref: x", "line 2: ", "Fix that line"],
])("%j is refused with its line and cause", async ([text, message, hint]) => {
  await expect(parseUserConfig(text, "config.yaml")).rejects.toMatchObject({
    code: "invalid-config",
    message: expect.stringContaining(`config.yaml, ${message}`),
    hint: expect.stringContaining(hint),
  });
});

test("a list or a glob that is too long for git or for the schema's library is refused", async () => {
  const refusal = (text) => expect(parseUserConfig(text, "config.yaml")).rejects;
  await refusal(`omit: [${"a,".repeat(1001)}]`).toThrow("line 1: omit has more than 1000 items");
  await refusal(`changes: {include: ${"a".repeat(501)}}`).toThrow("changes.include must have at most 500 characters");
});

test("short forms mean what they seem to", async () => {
  const text = "maxBytes: 16 KiB\nomit: plan\npublishOnPush: no\ntests.required: npm test\nredact:\nremote:\n";
  expect(await parseUserConfig(text, "config.yaml")).toEqual({
    maxBytes: 16384,
    omit: ["plan"],
    publishOnPush: false,
    tests: { required: ["npm test"] },
  });
  expect(await parseUserConfig("# nothing yet\n", "config.yaml")).toEqual({});
});

test("a repository's config can be read from text, with only what it may set", async () => {
  const manifest = '{\n"name": "shop",\n"handoff": {\n"tests": {"required": ["make check"]},\n"remote": "x"}}';
  expect(await parseRepositoryConfig(manifest, "main:package.json")).toEqual({
    config: { tests: { required: ["make check"] } },
    notices: [expect.stringContaining("main:package.json, line 5: remote is ignored")],
  });
});
