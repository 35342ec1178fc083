import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import { join } from "node:path";
import { test as base, COMMAND, Folder, Sandbox } from "../support/sandbox.ts";
import { TOOLS, WINE_ENV } from "./tools.ts";

const DRIVE_C = join(WINE_ENV.WINEPREFIX, "drive_c");

/** Wine shows the rest of this machine as drive Z. */
export const windowsPath = (path: string) =>
  (path.startsWith(DRIVE_C) ? `C:${path.slice(DRIVE_C.length)}` : `Z:${path}`).replaceAll("/", "\\");

export const NODE = join(TOOLS, "win/node.exe");
export const GIT = join(TOOLS, "git/mingw64/bin/git.exe");

/** `sandbox` is a Linux machine, and `windows` a Windows one. */
export const test = base.extend<{ windows: Windows }>({
  // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's needs from this pattern
  windows: async ({}, use) => {
    const windows = new Windows();
    await use(windows);
    await windows.remove();
  },
});

/** A user whose folders have a space and an accent in their path, with the settings that Git for Windows starts with. */
class Windows extends Sandbox {
  home = fs.mkdtempSync(join(DRIVE_C, "users/Zoë Åberg "));

  constructor() {
    super();
    const temp = join(this.home, "Temp");
    fs.mkdirSync(temp, { recursive: true });
    fs.copyFileSync(join(this.root, "home/.gitconfig"), join(this.home, ".gitconfig"));
    fs.appendFileSync(join(this.home, ".gitconfig"), "[core]\nautocrlf = true\n");
    const path = [this.bin, join(NODE, ".."), join(GIT, ".."), join(TOOLS, "win/Library/usr/bin")].map(windowsPath);
    this.env = {
      Path: [...path, "C:\\windows\\system32"].join(";"),
      PATHEXT: ".COM;.EXE;.BAT;.CMD",
      SystemRoot: "C:\\windows",
      ComSpec: "C:\\windows\\system32\\cmd.exe",
      USERPROFILE: windowsPath(this.home),
      HOME: windowsPath(this.home),
      TEMP: windowsPath(temp),
      GIT_CONFIG_NOSYSTEM: "1",
    };
  }

  async remove() {
    await fs.promises.rm(this.home, { recursive: true, force: true, maxRetries: 10 });
    await super.remove();
  }

  folder(name: string) {
    fs.mkdirSync(join(this.home, name), { recursive: true });
    return new WindowsFolder(this, join(this.home, name));
  }
}

class WindowsFolder extends Folder {
  async run(program: string, args: string[], { env = {}, input = "" } = {}) {
    const file = join(this.sandbox.root, `${randomUUID()}.json`);
    const call = {
      program: windowsPath(program === "git" ? GIT : program),
      args,
      input,
      cwd: windowsPath(this.dir),
      env: { ...this.sandbox.env, ...env },
    };
    fs.writeFileSync(file, JSON.stringify(call));
    const relay = [NODE, windowsPath(join(import.meta.dirname, "relay.cjs")), windowsPath(file)];
    const log = fs.openSync(`${file}.log`, "w");
    const [status] = await once(spawn("wine", relay, { env: WINE_ENV, stdio: ["ignore", log, log] }), "exit");
    fs.closeSync(log);
    if (status !== 0) throw new Error(`Wine exited with ${status}: ${fs.readFileSync(`${file}.log`, "utf8")}`);
    return JSON.parse(fs.readFileSync(file, "utf8"));
  }

  /** Not through git and npm's sh launcher: under Wine, sh can replace itself with a program, but cannot fork one. */
  handoff(...args: string[]) {
    return this.handoffWith({}, ...args);
  }

  handoffWith(options: { env?: object; input?: string }, ...args: string[]) {
    return this.run(NODE, [windowsPath(COMMAND), ...args], options);
  }
}
