import fs from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { createRedactor } from "../../../src/core/redact/redactor.ts";
import { PROJECT } from "../../support/sandbox.ts";
import { generator, survives } from "./corpus/generate.ts";

const create = (options = {}) =>
  createRedactor({ patterns: [], allow: [], roots: ["/srv/shop"], home: "/home/ann", ...options });
const redactor = await create();
const fill = generator(11);

test.for([
  "psql postgres://shop:«{weak}»@db:5432/shop -c 'select 1'",
  "A=1 DB_PASSWORD=«{weak}» npm start",
  '{"user":"ann","password":"«{weak}\\"{a4}»","port":1}',
  '{\\"token\\":\\"«{l24}»\\",\\"n\\":1}',
  "https://a.test/?a=1&token=«{h32}»&b=2",
  "[![badge](https://a.test/b.svg?token=«{l10}»)](https://a.test)",
  "Server=db;Password=«{weak}»;User Id=sa",
  "My token is «ghp_{a36}». Use it.",
  "curl -u ci:«{weak}» -H 'Authorization: Bearer «{jwt}»' -o out",
  "Cookie: theme=dark; sid=«{l20}»; Path=/",
  "await page.fill('#password', '«{weak}»')",
  "await page.getByLabel('Password').fill('«{weak}»')",
  "rabbitmqctl add_user ann «{weak}»",
  "vault login «{h32}»",
  "openssl enc -aes-128-cbc -K «{h32}» -in a",
  "https://a.test/weather?appid=«{h32}»&q=Oslo",
  "postgres://app:«{c4}@{c3}/{weak}#»@db/shop",
  "https://ann:«{weak}»@registry/@shop/cart",
  `MNEMONIC="«${Array(12).fill("{word}").join(" ")}»"`,
  "API_SECRET=«{a900}» done",
  "«AGE-SECRET-KEY-PQ-1{U58}» # hybrid",
  "«AGE-PLUGIN-YUBIKEY-1{U30}»",
  "kubectl create secret generic db --from-literal=db=«{word}» \\\n  --from-literal 'b=«{word} {word}»' --from-literal=c=\"«{d4}»\" --from-literal=d=$D",
  "data:\n  db: «{a12}»\n  # note\n  conf: |\n    «{word} {word}»\nkind: Secret\n---\nkind: ConfigMap\ndata:\n  mode: fast",
  "     1→kind: Secret\r\n     2→stringData:\r\n     3→  db: '«{word}»'\r\n     4→type: Opaque",
  '{"data": {"a": "«{a12}»", "b": "«{a8}»"}, "kind": "Secret"}',
  'auth: { user: "ann", pass: "«{word}»" }',
  "redis pass: «{weak}»",
  'this.pass = "«{weak}»";',
  "passphrase: `«{word} {word} {word} {word}»`",
  "JWT_SECRET=«super-secret-key»",
  "PULL_SECRET=«{h32}»",
  "key:\n«-----BEGIN {key}-----\n{pem}\n-----END {key}-----»\nThat was it.",
  "     1→«-----BEGIN {key}-----\n     2→{b64}\n     3→{b30}»\n\nThat was the start.",
])("only the secret is masked in %j", (form) => {
  const { text, secrets } = fill(form);
  const expected = secrets.reduce((rest, secret) => rest.replace(secret, "[REDACTED]"), text);
  expect(redactor.redact(text)).toEqual({ text: expected, count: secrets.length });
});

test("a vendor's token does not survive, whatever surrounds it and wherever its end is cut", () => {
  const token = fc.constantFrom("ghp_{a36}", "sk-ant-api03-{u90}", "xoxb-{d12}-{a24}", "AIza{u35}", "glpat-{u20}");
  const edge = fc.constantFrom(" ", "\n", '"', "=", "(", "`", "\\n", "%20", "\u001b[0m", "/", ":");
  fc.assert(
    fc.property(fc.string(), edge, token, fc.integer({ min: 24, max: 100 }), edge, (lead, open, form, cut, close) => {
      const secret = fill(form).text.slice(0, cut);
      expect(survives(secret.slice(-12), redactor.redact(lead + open + secret + close).text)).toBe(false);
    }),
    { seed: 5, numRuns: 500 },
  );
});

describe("maskKnown", () => {
  test("masks bare repeats of what was redacted, also decoded, and only once", async () => {
    const own = await create();
    const { text, secrets } = fill("redis://:«{weak}%21»@cache and DB_PASSWORD=«{word}»");
    const repeat = `Try ${decodeURIComponent(secrets[0])} or ${secrets[1]}. See src/${secrets[1]}/a.js`;
    expect(own.maskKnown(repeat).count).toBe(0);
    own.redact(text);
    const masked = `Try [REDACTED] or [REDACTED]. See src/${secrets[1]}/a.js`;
    expect(own.maskKnown(repeat)).toEqual({ text: masked, count: 2 });
    expect(own.maskKnown(masked)).toEqual({ text: masked, count: 0 });
  });

  test.for([
    ["the password is …", "walnut", false],
    ["db:\n  password: …\n", "walnut", false],
    ["kubectl create secret generic db --from-literal=host=…", "warehouse", false],
    ["the password is …", "walnut42", true],
    ["kubectl create secret generic db --from-literal=db=…", "walnut42", true],
  ])("after %j, a bare %s is masked: %s", async ([form, value, isMasked]) => {
    const own = await create();
    expect(own.redact(form.replace("…", value)).text).toBe(form.replace("…", "[REDACTED]"));
    expect(own.maskKnown(`Try ${value} again`).text).toBe(`Try ${isMasked ? "[REDACTED]" : value} again`);
  });

  test("leaves a default password that is an everyday word", async () => {
    const own = await create();
    expect(own.redact("POSTGRES_PASSWORD=postgres").count).toBe(1);
    expect(own.maskKnown("restart postgres").count).toBe(0);
  });
});

describe("settings", () => {
  test("an allowed value stays, and others of its kind do not", async () => {
    const [allowed, other] = [fill("ghp_{a36}").text, fill("ghp_{a36}").text];
    const own = await create({ allow: [allowed] });
    expect(own.redact(`token=${allowed} ${other}`).text).toBe(`token=${allowed} [REDACTED]`);
    expect(own.holdsSecret(allowed)).toBe(false);
  });

  test("a pattern masks its matches, but no mask and nothing empty", async () => {
    const own = await create({ patterns: ["(?i)acme-\\d+", "[A-Z]{8}", "z*"] });
    const once = own.redact("😀 ACME-12 is ABCDEFGH");
    expect(once).toEqual({ text: "😀 [REDACTED] is [REDACTED]", count: 2 });
    expect(own.redact(once.text).count).toBe(0);
    expect(own.holdsSecret("acme-7")).toBe(true);
  });

  test("a pattern that would backtrack for ever finishes, and an invalid one is named", async () => {
    const own = await create({ patterns: ["(a+)+$"] });
    expect(own.redact(`${"a".repeat(5000)}!`).count).toBe(0);
    await expect(create({ patterns: ["(?=a)"] })).rejects.toMatchObject({ code: "invalid-config" });
  });

  test("a pattern that is slow even without backtracking stops the command", async () => {
    const own = await create({ patterns: ["[ab]*c|a"] });
    expect(() => own.redact("a".repeat(200_000))).toThrow('redact.patterns: "[ab]*c|a" is too slow.');
  });
});

describe("holdsSecret", () => {
  test.for([
    "DB_PASSWORD={word}",
    "DB_PASSWORD=admin123",
    "DB_PASSWORD=test-{a12}",
    "DB_PASSWORD=dev-{word}-{word}",
    "COHERE={a40}",
    "DD_AUTH={h40}",
    'const key = "ghp_{a36}";',
    'const apiKey = "{h32}";',
    '{"password": "{weak}"}',
    "db:\n  password: {weak}\n",
    "url = 'postgres://app:{weak}@db/app'",
    "-----BEGIN {key}-----\n{pem}\n-----END {key}-----",
  ])("holds back %j", (form) => expect(redactor.holdsSecret(fill(form).text)).toBe(true));

  test.for([
    'login({ password: "password123", token: "test-token" })',
    'const apiKey = "test-api-key";',
    "DATABASE_URL: postgres://postgres:postgres@localhost/test",
    "JWT_SECRET=change-me\nDB_PASSWORD=password\nPOSTGRES_PASSWORD=postgres",
    "JWT_SECRET=dev-secret-change-in-production",
    "docker run -e MYSQL_ROOT_PASSWORD=my-secret-pw mysql",
    "DATABASE_URL: postgres://app:app_password@db:5432/app",
    "register({ password: 'SecurePass123!' }); login(password='testpass123'); f({ password: 'P@ssw0rd!' })",
    "SPEC CHECKSUMS:\n  FirebaseAuth: {h40}\n",
    "AWS_ACCESS_KEY_ID=AKIA{U9}EXAMPLE",
    "NEXT_PUBLIC_SITE={a40}",
    'const vector = "{b43}=";',
    "password = hashed\n",
    "e.password=null,t.at(-1);return{password:r?e.slice(1):void 0}",
    'labels = { password: "Contraseña" }',
  ])("lets %j travel", (form) => expect(redactor.holdsSecret(fill(form).text)).toBe(false));

  test("finds nothing in libraries that deal in tokens, keys and passwords", () => {
    const folders = ["yaml/dist", "acorn/dist", "isomorphic-git/http", "age-encryption/dist"];
    const files = folders
      .map((folder) => join(PROJECT, "node_modules", folder))
      .flatMap((folder) => fs.readdirSync(folder, { recursive: true }).map((name) => join(folder, name)))
      .filter((path) => /\.[jt]s$/.test(path));
    expect(files.length).toBeGreaterThan(100);
    expect(files.filter((path) => redactor.holdsSecret(fs.readFileSync(path, "utf8")))).toEqual([]);
  });
});
