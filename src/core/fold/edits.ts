import type { ChangedFile } from "../bundle.ts";
import type { FileChange } from "../events.ts";
import type { Position } from "./position.ts";

interface FileHistory {
  /** Set if the session created the file. */
  createdAt: number | undefined;
  change: FileChange;
  confirmed: boolean;
  last: Position;
  /** True if a test command wrote it after its own tests, as in `npm test && sed -i …`. */
  afterOwnTest: boolean;
}

/** The net change to each file, by absolute path, and when it was last touched. */
export class Edits {
  private readonly files = new Map<string, FileHistory>();

  add(path: string, change: FileChange, confirmed: boolean, position: Position, afterOwnTest = false): void {
    const earlier = this.files.get(path);
    // A command's writes are known only with its result, which can come after later edits.
    if (earlier && earlier.last.seq > position.seq) return;
    const createdAt = earlier ? earlier.createdAt : change === "added" ? position.seq : undefined;
    // Deleted and set again, so that the map stays in the order of the latest edits.
    this.files.delete(path);
    this.files.set(path, {
      createdAt,
      change,
      confirmed: confirmed || (earlier?.confirmed ?? false),
      last: position,
      afterOwnTest,
    });
  }

  paths(): string[] {
    return [...this.files.keys()];
  }

  /** A file that the session made and then removed is no change. */
  changedFiles(): ChangedFile[] {
    return [...this.files].flatMap(([path, { createdAt, change, confirmed, last }]) => {
      const isNew = createdAt !== undefined;
      if (isNew && change === "deleted") return [];
      const net = isNew ? "added" : change === "deleted" ? change : "modified";
      return [{ path, change: net, confirmed: confirmed ? undefined : false, ...last }];
    });
  }

  /** What changed after a command began. Some stores record a command only when it ends, so its start time counts too. */
  since(seq: number, startedAt: string | undefined): string[] {
    const paths: string[] = [];
    for (const [path, { createdAt, change, last, afterOwnTest }] of this.files) {
      const duringRun = startedAt !== undefined && last.at !== undefined && last.at > startedAt;
      const isLater = last.seq === seq ? afterOwnTest : last.seq > seq || duringRun;
      const cameAndWent = change === "deleted" && createdAt !== undefined && createdAt > seq;
      if (isLater && !cameAndWent) paths.push(path);
    }
    return paths;
  }
}
