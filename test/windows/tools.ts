import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

/** Where prepare.sh keeps Node, git and the Wine prefix. */
export const TOOLS = resolve(process.env.HANDOFF_TEST_WINE ?? join(tmpdir(), "git-handoff-wine"));

export const WINE_ENV = {
  PATH: process.env.PATH,
  HOME: join(TOOLS, "home"),
  LANG: "C.UTF-8",
  WINEPREFIX: join(TOOLS, "prefix"),
  WINEDEBUG: "-all",
  WINEDLLOVERRIDES: "mscoree=;mshtml=",
};
