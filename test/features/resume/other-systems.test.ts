import { expect } from "vitest";
import { test } from "../../support/sandbox.ts";
import { twoClones } from "../../workspace/round-trips.ts";
import { apply, handOff, shell } from "../../workspace/support.ts";

// test/windows does the same with Windows programs. Here git is only told what a Windows clone would tell it.
const AS_ON_WINDOWS = `git config core.fileMode false; git config core.symlinks false
  git config core.ignorecase true; git config core.autocrlf true`;

test("what git cannot read from a file is staged, and nothing else, and it travels on unchanged", async ({
  sandbox,
}) => {
  const files = { "Read.md": "1\n", plain: "1\n", "to-crlf": "1\n", "to-lf": "1\r\n", "to-link": "1\n" };
  const { laptop, desktop } = await twoClones(sandbox, files);
  await shell(laptop, "mv Read.md read.md; ln -s plain link; ln -sf plain to-link; echo 1 >run; chmod +x run");
  const edits = { plain: "2\n", "to-crlf": "2\r\n", "to-lf": "2\n", "new.bat": "1\r\n", new: "1\n" };
  for (const [path, text] of Object.entries(edits)) laptop.write(path, text);
  await shell(desktop, AS_ON_WINDOWS);

  expect(await apply(desktop, await handOff(laptop))).toMatchObject({ identical: true });

  const staged = await desktop.git("diff", "--cached", "--name-only", "--no-renames");
  expect(staged.split("\n")).toEqual(["Read.md", "link", "new.bat", "read.md", "run", "to-crlf", "to-lf", "to-link"]);
  const [sent, onward] = [await handOff(laptop), await handOff(desktop)];
  expect(String(onward.patch)).toBe(String(sent.patch));
});

test("a file that this clone's filter changes is named as the reason, and is not staged", async ({ sandbox }) => {
  const { laptop, desktop } = await twoClones(sandbox);
  await shell(laptop, "echo text >notes.nb; echo text >other");
  await shell(desktop, "git config filter.up.clean 'tr a-z A-Z'; echo '*.nb filter=up' >.git/info/attributes");

  const { identical, notices } = await apply(desktop, await handOff(laptop));

  expect(identical).toBe(false);
  expect(notices).toContainEqual(expect.stringContaining("stale, because git reads these differently here: notes.nb."));
  expect(await desktop.git("diff", "--cached", "--name-only")).toBe("");
});
