import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";

const PACKAGE_FOLDER = /^(?:[\w-]{2,}:)?(.*node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+)/;
const LEGAL_FILE = /^(?:licen[cs]e|copying|notice|copyright)(?:$|[.-])/i;

/** Writes the licence of every package that has code in the bundle. One that states none fails the build. */
export function writeLicenses(root, metafiles, file) {
  const inputs = metafiles
    .flatMap(({ outputs }) => Object.values(outputs))
    .flatMap((output) => Object.entries(output.inputs));
  const folders = inputs.flatMap(
    ([path, { bytesInOutput }]) => (bytesInOutput > 0 && PACKAGE_FOLDER.exec(path)?.[1]) || [],
  );
  const sections = new Set([...new Set(folders)].map((folder) => sectionOf(resolve(root, folder))));
  const lead = "The files in this folder hold code from the packages below.";
  writeFileSync(file, `${[lead, ...[...sections].sort()].join(`\n\n${"=".repeat(80)}\n`)}\n`);
}

function sectionOf(folder) {
  const { name, version, license, author } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const texts = readdirSync(folder)
    .filter((file) => LEGAL_FILE.test(file))
    .map((file) => readFileSync(join(folder, file), "utf8").trim());
  if (texts.length === 0) {
    if (typeof license !== "string") throw new Error(`${name} states no licence, so it cannot be bundled.`);
    const holder = author?.name ?? author ?? "its authors";
    texts.push(
      `By ${holder}. The package has no licence file; the terms are at https://spdx.org/licenses/${license}.html`,
    );
  }
  return [`${name} ${version} (${license ?? "see below"})`, ...texts].join("\n\n");
}
