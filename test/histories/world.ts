import fs from "node:fs";
import { join } from "node:path";
import { Sandbox } from "../support/sandbox.ts";

export const PACKAGES = [".", "api", "web"];
export const CASES = ["parse", "print"];
/** From the main worktree. Each holds other files than it does. */
export const OTHER_WORKTREES = ["../other", ".worktrees/fix"];

/** What one suite really did, in its own words. */
export interface Execution {
  suite: string;
  worktree: string;
  folder: string;
  /** The working directory of its process, after any `-C` or `--prefix`. */
  startedIn: string;
  cases: string[];
  failed: boolean;
  /** The work was in a stash, or another branch was checked out. */
  swapped: boolean;
  /** The content of every file that a history may change. */
  tree: string;
}

// Builtins only, since it runs with every check.
const WITNESS = `#!/bin/sh
suite=$1 folder=$2 start=$3 failed=$4; shift 4
top=$folder; until [ -e "$top/.git" ]; do top=\${top%/*}; done
cd "$top"; tree= swapped=0
for file in *.conf api/*.conf web/*.conf; do
  tree="$tree $file:"; while read -r line; do tree="$tree$line;"; done <"$file"
done
if [ -d .git ]; then
  read -r head <.git/HEAD
  [ "$head" = "ref: refs/heads/main" ] && [ ! -f .git/refs/stash ] || swapped=1
fi
printf '%s\\t' "$suite" "$top" "$folder" "$start" "$*" "$failed" "$swapped" >>"$TRUTH"; echo "$tree" >>"$TRUTH"
`;

/** The case `parse` fails unless parse.conf starts with "ok". `print` also fails, once, if the file $FLAKE exists. */
const shellSuite = (suite: string) => `#!/bin/sh
cd -P .; start=$PWD; cd -P "\${0%/*}"; suite=\${SUITE:-${suite}}; failed=0
[ $# -gt 0 ] || set -- ${CASES.join(" ")}
for name; do
  read -r state rest <"$name.conf"
  if [ "$name" = print ] && [ -f "$FLAKE" ]; then rm "$FLAKE"; state=flaky; fi
  if [ "$state" = ok ]; then report="$report$name is fine\\n"; else report="$report$name is $state\\n"; failed=1; fi
done
witness "$suite" "$PWD" "$start" $failed "$@"
printf "$report"; exit $failed
`;

const NODE_SUITE = `const fs = require("node:fs");
const ran = [];
let failed = 0;
for (const name of ${JSON.stringify(CASES)}) {
  require("node:test")(name, () => {
    ran.push(name);
    const flaky = name === "print" && fs.existsSync(process.env.FLAKE);
    if (flaky) fs.rmSync(process.env.FLAKE);
    if (!flaky && fs.readFileSync(__dirname + "/" + name + ".conf", "utf8").startsWith("ok")) return;
    failed = 1;
    throw new Error(name + " is wrong");
  });
}
process.on("exit", () => require("node:child_process").execFileSync("witness", ["node", __dirname, process.cwd(), failed, ...ran]));
`;

const MAKEFILE = `here := $(dir $(lastword $(MAKEFILE_LIST)))
test:
\t@SUITE=make $(here)verify
test-%:
\t@SUITE=make $(here)verify $*
`;

const PACKAGE_FILES = {
  Makefile: MAKEFILE,
  // With a file of the target's name, make finds nothing to do and exits with 0.
  "test-unit": "",
  "run-tests.sh": shellSuite("script"),
  verify: shellSuite("verify"),
  "conf.test.js": NODE_SUITE,
  "package.json": '{ "name": "p", "version": "1.0.0", "scripts": { "test": "node conf.test.js" } }\n',
  ...Object.fromEntries(CASES.map((name) => [`${name}.conf`, "ok 0\n"])),
};

const SET_UP = `
git init -q --template= && git add -A && git commit -qm Start && git branch old
echo 2 >version.conf && git commit -qam Release
git worktree add -qb other ../other old && git worktree add -qb fix .worktrees/fix old
echo broken >../other/web/print.conf && echo broken >.worktrees/fix/api/parse.conf
git repack -adq
find .. -exec touch -t 202001010000 {} +
for worktree in . ../other .worktrees/fix; do git -C $worktree status -s; done
cp -pR .. "$1"
`;

const PAUSE_MS = 5000;

/** A project of three packages in three worktrees, whose checks log what they really test. It serves many histories. */
export class World {
  sandbox = new Sandbox();
  work = join(this.sandbox.root, "work");
  shop = this.sandbox.folder("work/shop");
  private template = join(this.sandbox.root, "template");
  /** How far the history's clock is behind, so that its steps can lie seconds apart without any waiting. */
  private lag = 0;

  static async create() {
    const world = new World();
    const { sandbox, shop } = world;
    sandbox.startsBuiltCommand = true;
    const { TMPDIR } = sandbox.env;
    Object.assign(sandbox.env, { TRUTH: join(TMPDIR, "truth"), FLAKE: join(TMPDIR, "flake") });
    fs.writeFileSync(join(sandbox.bin, "witness"), WITNESS, { mode: 0o755 });
    const files = {
      ".gitignore": ".worktrees\n*.log\n",
      "version.conf": "1\n",
      configure: `#!/bin/sh\necho "$2 $3" >"\${0%/*}/$1.conf"\n`,
    };
    for (const folder of PACKAGES) {
      for (const [name, text] of Object.entries(PACKAGE_FILES)) files[join(folder, name)] = text;
    }
    for (const [path, text] of Object.entries(files)) {
      shop.write(path, text);
      if (text.startsWith("#!")) fs.chmodSync(join(shop.dir, path), 0o755);
    }
    await world.shell("work/shop", SET_UP, world.template, { GIT_COMMITTER_DATE: "2020-01-01T00:00:00Z" });
    return world;
  }

  /** Other processes than this one know only the real time. */
  async reset({ realTime }: { realTime: boolean }) {
    await this.shell(".", 'rm -rf work home/.claude home/.codex tmp/*; cp -pR "$1" work', this.template);
    this.lag = realTime ? 0 : 3_600_000;
  }

  now = () => new Date(Date.now() - this.lag);

  get env() {
    return { ...this.sandbox.env, GIT_COMMITTER_DATE: this.now().toISOString() };
  }

  context(cwd = this.shop.dir) {
    return { ...this.sandbox.context(cwd), now: this.now };
  }

  /** Dates what was just written by the history's clock. */
  stamp() {
    if (this.lag === 0) return;
    for (const folder of PACKAGES.map((name) => join(this.shop.dir, name))) {
      for (const path of [folder, ...fs.readdirSync(folder).map((name) => join(folder, name))]) {
        const { mtimeMs } = fs.statSync(path);
        if (mtimeMs > Date.now() - this.lag / 2) fs.utimesSync(path, this.now(), new Date(mtimeMs - this.lag));
      }
    }
  }

  /** In real time, only a change that nothing records is worth the wait. */
  async pause({ beforeUnrecorded = false } = {}) {
    if (this.lag > 0) this.lag -= PAUSE_MS;
    else await new Promise((resolve) => setTimeout(resolve, beforeUnrecorded ? PAUSE_MS / 2 : 20));
  }

  /** What the checks have logged since the last call. */
  takeExecutions(): Execution[] {
    const { TRUTH } = this.sandbox.env;
    if (!fs.existsSync(TRUTH)) return [];
    const lines = fs.readFileSync(TRUTH, "utf8").trimEnd().split("\n");
    fs.rmSync(TRUTH);
    return lines.map((line) => {
      const [suite, worktree, folder, startedIn, cases, failed, swapped, tree] = line.split("\t");
      return {
        ...{ suite, worktree, folder, startedIn, tree },
        cases: cases.split(" ").filter(Boolean),
        failed: failed === "1",
        swapped: swapped === "1",
      };
    });
  }

  async tree() {
    await this.shop.run("witness", ["none", this.shop.dir, this.shop.dir, "0"]);
    return this.takeExecutions()[0].tree;
  }

  get stashed() {
    return fs.existsSync(join(this.shop.dir, ".git/refs/stash"));
  }

  get brokenFiles() {
    const files = PACKAGES.flatMap((folder) => CASES.map((name) => join(folder, `${name}.conf`)));
    return files.filter((path) => !this.shop.read(path).startsWith("ok"));
  }

  private async shell(folder: string, script: string, argument: string, env = {}) {
    const { status, stderr } = await this.sandbox.folder(folder).run("sh", ["-ec", script, "sh", argument], { env });
    if (status !== 0) throw new Error(stderr);
  }
}
