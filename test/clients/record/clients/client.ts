/** How to install, set up and drive one client. */
export interface Client {
  /** Its package, on npm or else on conda-forge. */
  npm?: string;
  conda?: string;
  /** What its install script would do, since none is run. */
  unpack?(folder: string): void;
  /** From the folder in which it is installed. */
  program: string;
  /** The variables, and the files below its home, that point it at the scripted model. */
  setUp(url: string): { env?: object; files?: object };
  /** For each kind of step that it has a tool for: that tool's name and arguments. */
  tools: Record<string, (step) => [string, unknown]>;
  /** Plays one turn. `id` is the session to go on with. */
  prompt(stage, text: string, id: string | undefined): Promise<unknown>;
  compact?(stage, id: string): Promise<unknown>;
  /** The model's summary, for a client that insists on a form. */
  summary?: string;
  /** The file below its home that defines `/review`. */
  command?: string;
  /** Left out: `limit` and `compact`. */
  scenarios?: string[];
  /** Finds the session's id in the names or the bytes of its files. Left out: the first UUID. */
  id?: RegExp;
  /** The files below its home that are kept. */
  keep: RegExp;
  /** The tables of its database that keep their rows. */
  tables?: string[];
  /** Replaces the parts of the truth that its history does not hold, and of which a reader must say nothing. */
  notOnDisk?(truth): object;
}

export const KEY = "invented-for-the-scripted-model";
export const MODEL = "scripted-model";
export const LINUX = `linux-${process.arch}`;

export const todos = ({ items }, extra = (_text: string, _id: string) => ({})) =>
  items.map(({ text, status }, at) => ({ content: text, status, ...extra(text, String(at + 1)) }));
