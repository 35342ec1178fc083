import { type Dirent, existsSync, readdirSync } from "node:fs";
import { dirname, extname, join } from "node:path";
import type { Context } from "../../base/context.ts";
import { KIB } from "../../base/limits.ts";
import { memoize } from "../../base/memoize.ts";
import type { Reader, Session } from "../agent.ts";
import { isInRoots } from "./project-folders.ts";
import { readText, withStoreFile } from "./store-files.ts";
import { argumentsIn, parseTemplate, type Template } from "./templates.ts";

// Some clients record a slash command only as the prompt that they made of it. The command's own file then tells which
// words are the template's, and which the user typed. Nothing is taken from such a file but its name.

/** Where an agent's slash commands come from. */
export interface CommandSources {
  /** Folders of templates, from a project's directory. */
  inProject: readonly string[];
  ofUser(context: Context): string[];
  /** What is typed between the slash and a file's name. */
  prefix?: string;
  /** What joins the folder and the name of a nested command. */
  separator?: string;
  /** What stands between a template and the arguments that are appended to it. Left out: a line break. */
  beforeArguments?: string;
  /** By a file's extension, the template in it. Markdown needs no entry. */
  formats?: Readonly<Record<string, (text: string) => unknown>>;
  /** A command that has no file, or a skill, by the text that the client sends for it. */
  builtIn?(sent: string): Invocation | undefined;
}

export interface Invocation {
  name: string;
  args?: string | undefined;
}

export type CommandFinder = (sent: string) => Invocation | undefined;

/** For a reader whose prompts may be filled templates. Each becomes what was typed, and a procedure. */
export function withTypedCommands(reader: Reader, sources: CommandSources): Reader {
  const retitled = (session: Session, find: CommandFinder): Session => {
    const command = session.title === null ? undefined : find(session.title);
    return command ? { ...session, title: typedCommand(command) } : session;
  };
  return {
    ...reader,
    async list(context, query) {
      const scan = await reader.list(context, query);
      const finderIn = commandFinders(context, sources);
      const sessions = scan.sessions.map((one) => (isInRoots(one.cwd, query) ? retitled(one, finderIn(one.cwd)) : one));
      return { ...scan, sessions };
    },
    async openFile(context, path, id) {
      const session = await reader.openFile(context, path, id);
      return session && retitled(session, commandFinders(context, sources)(session.cwd));
    },
    read(context, session, emit) {
      const find = commandFinders(context, sources)(session.cwd);
      return reader.read(context, session, (event) => {
        const command = event.kind === "prompt" && !event.inReplyTo ? find(event.text) : undefined;
        if (event.kind !== "prompt" || !command) return emit(event);
        emit({ ...event, text: typedCommand(command) });
        emit({ kind: "procedure", name: command.name, text: event.text, at: event.at, ref: event.ref });
      });
    },
  };
}

/** Some clients repeat the command in front of its arguments. */
export function typedCommand({ name, args = "" }: Invocation): string {
  const rest = args.trim();
  return rest.split(/\s/, 1)[0] === `/${name}` ? rest : `/${name} ${rest}`.trim();
}

/** A finder for each directory in which a session ran. A folder of templates is read once, when it is first needed. */
export function commandFinders(context: Context, sources: CommandSources): (cwd: string | null) => CommandFinder {
  const templatesIn = memoize((folder: string) => readTemplates(folder, sources));
  const templatesFor = memoize((cwd: string | null) =>
    upToRepository(cwd ?? context.cwd)
      .flatMap((directory) => sources.inProject.map((folder) => join(directory, folder)))
      .concat(sources.ofUser(context))
      .flatMap((folder) => templatesIn(folder))
      .sort((one, other) => other.template.fixedLength - one.template.fixedLength),
  );
  return (cwd) => (sent) => {
    for (const { name, template } of templatesFor(cwd)) {
      const args = argumentsIn(template, sent);
      if (args !== undefined) return { name, args };
    }
    return sources.builtIn?.(sent.trim());
  };
}

function upToRepository(directory: string): string[] {
  const isTop = dirname(directory) === directory || existsSync(join(directory, ".git"));
  return isTop ? [directory] : [directory, ...upToRepository(dirname(directory))];
}

const MOST = { files: 500, depth: 3, bytes: 256 * KIB };
const FRONT_MATTER = /^---\n(?:.*?\n)??---[ \t]*(?:\n|$)/s;

function readTemplates(folder: string, sources: CommandSources): { name: string; template: Template }[] {
  const formats: CommandSources["formats"] = { ".md": (text) => text.replace(FRONT_MATTER, ""), ...sources.formats };
  return filesBelow(folder, MOST.depth)
    .slice(0, MOST.files)
    .flatMap((names) => {
      const name = (sources.prefix ?? "") + names.join(sources.separator ?? "/");
      const format = formats[extname(name)];
      const template = format && readTemplate(join(folder, ...names), format, sources);
      return template ? { name: name.slice(0, -extname(name).length), template } : [];
    });
}

/** A file that cannot be read or parsed made no command for the agent either. */
function readTemplate(path: string, format: (text: string) => unknown, sources: CommandSources): Template | undefined {
  try {
    const text = withStoreFile(path, (file, size) => size <= MOST.bytes && format(readText(file, size)));
    return typeof text === "string" ? parseTemplate(text, sources.beforeArguments) : undefined;
  } catch {
    return undefined;
  }
}

/** Each file as the names that lead to it. */
function filesBelow(folder: string, depth: number): string[][] {
  let entries: Dirent[];
  try {
    entries = readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
  return entries.flatMap((entry) => {
    if (!entry.isDirectory()) return [[entry.name]];
    return depth > 1 ? filesBelow(join(folder, entry.name), depth - 1).map((names) => [entry.name, ...names]) : [];
  });
}
