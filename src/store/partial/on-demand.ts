import { extname } from "node:path";
import { setImmediate } from "node:timers/promises";
import { HandoffError } from "../../base/errors.ts";
import { type GitObject, type ObjectReader, parseTree, type Tree, treeNamedIn } from "../../git/object-format.ts";
import { absentFrom, fetchObjects, type PartialArea, readArea } from "../../git/partial.ts";
import type { Tips } from "../addition.ts";
import { BUNDLES, COMMITS, ENCRYPTED } from "../layout.ts";
import { commitsOf } from "./copies.ts";
import { NotFetchedError } from "./not-fetched.ts";

/** "briefly" is for a command that has other work to do, or that an agent waits for. */
export type MayFetch = boolean | "briefly";

/** Where an object was seen. */
interface Place {
  /** The folder at the top of the store that it lies in; empty for a commit and its root. */
  top: string;
  name: string;
  isTree: boolean;
  /** What lies beside it. */
  folder: Tree;
}

/** After so many fetches of one kind from one folder, a command is taken to be walking through it. */
const SINGLE_FETCHES = 2;
/** For all the fetches of a command together. */
const BRIEFLY_MS = 10_000;
const LARGE_FILES = [BUNDLES, COMMITS, ENCRYPTED];
const ROOT: Place = { top: "", name: "", isTree: true, folder: new Map() };

/** Reads a partial copy, and fetches what it lacks. It asks the remote only for what that remote's trees list. */
export class PartialCopy implements ObjectReader {
  readonly area: PartialArea;
  tips: Tips;
  /** Once a fetch has failed, no other is tried until the copy is opened again. */
  failure: NotFetchedError | null = null;
  /** Set if this command could not reach the remote for newer tips, and has said so. */
  isUnreachable = false;

  private readonly held: ObjectReader;
  private readonly mayFetch: MayFetch;
  private readonly onFailure: (error: NotFetchedError) => void;
  private readonly places = new Map<string, Place>();
  private readonly fetches = new Map<string, number>();
  private readonly lookups = new Set<Promise<unknown>>();
  private next: { wanted: Map<string, Place>; done: Promise<void> } | null = null;
  private last: Promise<void> = Promise.resolve();
  private spentMs = 0;

  constructor(area: PartialArea, tips: Tips, mayFetch: MayFetch, onFailure: (error: NotFetchedError) => void) {
    this.area = area;
    this.tips = tips;
    this.held = readArea(area);
    this.mayFetch = mayFetch;
    this.onFailure = onFailure;
  }

  lists(id: string): boolean {
    return this.places.has(id) || commitsOf(this.tips).includes(id);
  }

  async read(id: string, maxBytes: number): Promise<GitObject | null> {
    const place = this.places.get(id);
    let object = await this.lookUp(id, maxBytes);
    if (!object && place) {
      await this.fetchSoon(id, place);
      object = await this.lookUp(id, maxBytes);
      if (!object && this.failure) throw this.failure;
    }
    const root = treeNamedIn(object);
    if (root) this.places.set(root, ROOT);
    if (place && object?.type === "tree" && object.bytes) {
      const folder = parseTree(id, object.bytes);
      for (const [name, { id, isTree }] of folder)
        this.places.set(id, { top: place.top || name, name, isTree, folder });
    }
    return object;
  }

  private lookUp(id: string, maxBytes: number): Promise<GitObject | null> {
    const lookup = this.held.read(id, maxBytes).finally(() => this.lookups.delete(lookup));
    this.lookups.add(lookup);
    return lookup;
  }

  /** A connection costs far more than an object, so all readers who are under way share one. */
  private fetchSoon(id: string, place: Place): Promise<void> {
    if (!this.next) {
      const wanted = new Map<string, Place>();
      this.last = this.last.then(async () => {
        do await Promise.allSettled(this.lookups).then(() => setImmediate());
        while (this.lookups.size > 0);
        this.next = null;
        await this.fetch(wanted);
      });
      this.next = { wanted, done: this.last };
    }
    this.next.wanted.set(id, place);
    return this.next.done;
  }

  private async fetch(wanted: ReadonlyMap<string, Place>): Promise<void> {
    if (this.failure) return;
    if (!this.mayFetch || this.isUnreachable) return this.fail();
    const kindOf = ({ top, isTree }: Place): string => `${top}/${isTree}`;
    const likely = [...wanted.values()].flatMap((place) =>
      likelyNext(place, (this.fetches.get(kindOf(place)) ?? 0) >= SINGLE_FETCHES),
    );
    for (const kind of new Set([...wanted.values()].map(kindOf))) {
      this.fetches.set(kind, (this.fetches.get(kind) ?? 0) + 1);
    }
    const start = performance.now();
    const totalMs = this.mayFetch === "briefly" ? Math.max(0, BRIEFLY_MS - this.spentMs) : undefined;
    try {
      // A folder comes with the folders below it.
      await fetchObjects(this.area, await absentFrom(this.area, [...wanted.keys(), ...likely]), "blob:none", totalMs);
    } catch (error) {
      if (!(error instanceof HandoffError)) throw error;
      this.fail(error);
    }
    this.spentMs += performance.now() - start;
  }

  private fail(cause?: HandoffError): void {
    const { name } = this.area.remote;
    const hint = this.mayFetch
      ? `Run the command again when it can reach ${name}.`
      : "Run `git handoff fetch` first, or leave out --no-fetch.";
    this.failure = new NotFetchedError(name, { hint, ...(cause && { cause }) });
    this.onFailure(this.failure);
  }
}

/** Entries are small, and come by the folder. So does everything else for a command that keeps asking. */
function likelyNext({ top, name, isTree, folder }: Place, isWalking: boolean): string[] {
  if (!isWalking && (isTree || LARGE_FILES.includes(top))) return [];
  const alike = [...folder].filter(([other, item]) => item.isTree === isTree && extname(other) === extname(name));
  return alike.map(([, { id }]) => id);
}
