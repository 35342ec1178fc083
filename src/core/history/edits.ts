import type { FileChange, Position } from "../bundle/events.ts";
import type { ChangedFile } from "../bundle/schema.ts";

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
  /** How many edits there have been. */
  count = 0;
  private readonly onEdit: (path: string, seq: number) => void;

  constructor(onEdit: (path: string, seq: number) => void) {
    this.onEdit = onEdit;
  }

  add(path: string, change: FileChange, confirmed: boolean, position: Position, afterOwnTest = false): void {
    this.count += 1;
    this.onEdit(path, position.seq);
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

  /** A file that the session made and then removed is no change. */
  changedFiles(): ChangedFile[] {
    return [...this.files].flatMap(([path, { createdAt, change, confirmed, last }]) => {
      const isNew = createdAt !== undefined;
      if (isNew && change === "deleted") return [];
      const net = isNew ? "added" : change === "deleted" ? change : "modified";
      return [{ path, change: net, confirmed: confirmed ? undefined : false, ...last }];
    });
  }

  /**
   * What changed after each command began: at most `most` paths, and how many more. Some stores record a command only
   * when it ends, so its start time counts too.
   */
  laterChanges(): (seq: number, startedAt: string | undefined, most: number) => { paths: string[]; more: number } {
    const files = Array.from(this.files, ([path, { createdAt, change, last, afterOwnTest }]) => ({
      path,
      seq: last.seq,
      time: Date.parse(last.at ?? ""),
      afterOwnTest,
      // Set for a file that the session made and removed again.
      cameAt: change === "deleted" ? (createdAt ?? -1) : -1,
    }));
    return (seq, startedAt, most) => {
      const start = Date.parse(startedAt ?? "");
      const later = { paths: [] as string[], more: 0 };
      for (const file of files) {
        const isLater = file.seq === seq ? file.afterOwnTest : file.seq > seq || file.time > start;
        if (!isLater || file.cameAt > seq) continue;
        if (later.paths.length < most) later.paths.push(file.path);
        else later.more += 1;
      }
      return later;
    };
  }
}
