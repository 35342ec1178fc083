import fs from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Context } from "../../base/context.ts";
import { unlessGone } from "../../base/files.ts";
import { asObject, parseJson } from "../../base/json.ts";

const MARKER = ".project_root";

/**
 * The temporary folder that Gemini CLI keeps for the current one: besides the workspace, the only one that it reads
 * unasked. Before the first session there, it is claimed with a marker, which Gemini CLI then adopts.
 */
export function projectFolder({ cwd, platform }: Context, store: string): string {
  const project = platform === "win32" ? cwd.toLowerCase() : fs.realpathSync(cwd);
  const read = (...path: string[]): string | undefined => unlessGone(() => fs.readFileSync(join(...path), "utf8"));
  const registry = asObject(asObject(parseJson(read(dirname(store), "projects.json") ?? "")).projects);
  const present = unlessGone(() => fs.readdirSync(store)) ?? [];
  const ownerOf = (slug: string): string | undefined => read(store, slug, MARKER)?.trim();

  const registered = registry[project];
  const slug =
    typeof registered === "string" && (ownerOf(registered) ?? project) === project
      ? registered
      : (present.find((name) => ownerOf(name) === project) ??
        freeSlug(project, new Set([...present, ...Object.values(registry)])));
  fs.mkdirSync(join(store, slug), { recursive: true });
  if (ownerOf(slug) === undefined) fs.writeFileSync(join(store, slug, MARKER), project, { flag: "wx" });
  return join(store, slug);
}

/** The registry takes only lower-case letters, digits and dashes. */
function freeSlug(project: string, taken: ReadonlySet<unknown>): string {
  const stem =
    basename(project)
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.join("-") ?? "project";
  let slug = stem;
  for (let number = 1; taken.has(slug); number++) slug = `${stem}-${number}`;
  return slug;
}
