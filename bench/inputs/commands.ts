import type { Random } from "./random.ts";
import { code, identifier, noun, prose, sentence, sourcePath } from "./text.ts";

export interface Command {
  command: string;
  output: string;
  exitCode: number;
}

export interface TestCommand extends Command {
  outcome: "passed" | "failed";
}

const times = (count: number, line: () => string): string[] => Array.from({ length: count }, line);

/** Each gives a command, and its output with that many passes and at most one failure. */
const RUNNERS: ((random: Random, passes: number, fails: boolean) => [command: string, lines: string[]])[] = [
  (random, passes, fails) => [
    random.chance(60) ? "mise run test" : `go test ./${noun(random)}/... -run Test${identifier(random)}`,
    [
      ...times(passes, () => `ok  \texample.com/shop/${noun(random)}/${noun(random)}\t0.${random.below(999)}s`),
      ...(fails
        ? [`--- FAIL: Test${identifier(random)} (0.01s)`, `    cart_test.go:41: ${sentence(random)}`, "FAIL"]
        : []),
      ...(fails ? [`FAIL\texample.com/shop/${noun(random)}\t0.2s`] : []),
    ],
  ],
  (random, passes, fails) => [
    random.chance(60) ? "npm test" : `npx vitest run test/${noun(random)}`,
    [
      ...times(passes, () => ` ✓ test/${noun(random)}.test.ts > ${sentence(random)} ${random.below(90)}ms`),
      ...(fails
        ? [` FAIL  test/${noun(random)}.test.ts > ${sentence(random)}`, "AssertionError: expected 1 to be 2"]
        : []),
      `      Tests  ${fails ? "1 failed | " : ""}${passes} passed (${passes + Number(fails)})`,
    ],
  ],
  (random, passes, fails) => [
    `python -m pytest -v tests/test_${noun(random)}.py`,
    [
      ...times(passes, () => `tests/test_${noun(random)}.py::test_${identifier(random)} PASSED`),
      ...(fails ? [`FAILED tests/test_${noun(random)}.py::test_${identifier(random)} - assert 1 == 2`] : []),
      `======== ${fails ? "1 failed, " : ""}${passes} passed in 1.${random.below(99)}s ========`,
    ],
  ],
];

/** Half are piped, which hides the exit code, and a fifth fail. */
export function testCommand(random: Random): TestCommand {
  const fails = random.chance(19);
  const [runner, lines] = random.pick(RUNNERS)(random, random.size(28), fails);
  const kept = random.chance(54) ? 20 + random.below(80) : 0;
  const before = random.chance(15) ? "npm run lint && " : "";
  return {
    command: `${before}${runner}${kept ? ` 2>&1 | tail -${kept}` : random.pick([" 2>&1", " 2>&1", ""])}`,
    output: lines.slice(-kept).join("\n"),
    exitCode: fails && !kept ? 1 : 0,
    outcome: fails ? "failed" : "passed",
  };
}

export function commitCommand(random: Random): Command {
  const subject = sentence(random).replaceAll("`", "");
  const message = `"$(cat <<'EOF'\n${subject}\n\n${prose(random, 300)}\nEOF\n)"`;
  return {
    command: `git add ${sourcePath(random)} ${sourcePath(random)} && git commit -m ${message}`,
    output: `[discounts ${random.hex(7)}] ${subject}\n 2 files changed, ${random.size(60)} insertions(+)`,
    exitCode: 0,
  };
}

const OTHERS: ((random: Random) => string)[] = [
  (random) => `git diff ${random.hex(7)}..HEAD -- ${sourcePath(random)}`,
  (random) => `git status --short && git log --oneline -${random.size(10)}`,
  (random) => `git show ${random.hex(8)}:${sourcePath(random)} | head -${random.size(80)}`,
  (random) => `grep -rn "${identifier(random)}" src/${noun(random)} --include='*.ts' | grep -v test | head -20`,
  (random) => `ls -la src/${noun(random)}/ 2>/dev/null || echo "no ${noun(random)}"`,
  (random) => `gh api repos/acme/shop/pulls/${random.below(900)}/comments --jq '.[] | {path, line, body}'`,
  (random) => `npm run format && npm run lint 2>&1 | tail -${random.size(40)}`,
  (random) => `cd src/${noun(random)} && npx tsc --noEmit 2>&1 | grep ${identifier(random)}`,
  (random) => `sed -i 's/${identifier(random)}/${identifier(random)}/g' ${sourcePath(random)}`,
  (random) => `for f in src/${noun(random)}/*.ts; do echo "== $f"; wc -l "$f"; done`,
  (random) => `cat > /tmp/${noun(random)}.ts <<'EOF'\n${code(random, 500)}\nEOF`,
];

export function otherCommand(random: Random): Command {
  return { command: random.pick(OTHERS)(random), output: code(random, 1300), exitCode: random.chance(6) ? 1 : 0 };
}
