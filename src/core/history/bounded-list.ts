/** Keeps the first few and the latest entries within a total weight, so that memory does not grow with a session. */
export class BoundedList<Entry extends object> {
  dropped = 0;
  private weight = 0;
  private readonly opening: Entry[] = [];
  /** A queue, of which the first `start` entries are dropped already. */
  private latest: Entry[] = [];
  /** Apart from the entries: a wrapper for each would keep dropped ones in memory until a full collection. */
  private weights: number[] = [];
  private start = 0;
  private readonly capacity: number;
  private readonly openingLength: number;

  constructor(capacity: number, openingLength = 0) {
    this.capacity = capacity;
    this.openingLength = openingLength;
  }

  add(entry: Entry, weight = 1): void {
    if (this.opening.length < this.openingLength) {
      this.opening.push(entry);
      return;
    }
    this.latest.push(entry);
    this.weights.push(weight);
    this.weight += weight;
    this.dropWhile(() => this.weight > this.capacity && this.start < this.latest.length - 1);
  }

  /** Drops the oldest of the latest entries, for as long as they are `unwanted`. */
  dropWhile(unwanted: (entry: Entry) => boolean): void {
    for (let oldest = this.latest[this.start]; oldest && unwanted(oldest); oldest = this.latest[++this.start]) {
      this.weight -= this.weights[this.start] ?? 0;
      this.dropped += 1;
    }
    if (this.start <= this.latest.length / 2) return;
    this.latest = this.latest.slice(this.start);
    this.weights = this.weights.slice(this.start);
    this.start = 0;
  }

  toArray(): Entry[] {
    return [...this.opening, ...this.latest.slice(this.start)];
  }
}

/**
 * The start of an overlong text, ending between words so that no secret is halved before it is redacted.
 * It is copied, because a slice would keep the whole text in memory.
 */
export function boundText(text: string, most: number): { text: string; cut?: number } {
  if (text.length <= most) return { text };
  const head = text.slice(0, most);
  const end = Math.max(head.lastIndexOf(" "), head.lastIndexOf("\n"), 0);
  return { text: `${Buffer.from(head.slice(0, end)).toString()} […]`, cut: text.length - end };
}
