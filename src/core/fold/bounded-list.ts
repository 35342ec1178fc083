/** Keeps the first few and the latest entries within a total weight, so that memory does not grow with a session. */
export class BoundedList<Entry> {
  dropped = 0;
  private weight = 0;
  private readonly opening: Entry[] = [];
  private readonly latest = new Map<Entry, number>();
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
    this.latest.set(entry, weight);
    this.weight += weight;
    for (const [oldest, itsWeight] of this.latest) {
      if (this.weight <= this.capacity || oldest === entry) break;
      this.latest.delete(oldest);
      this.weight -= itsWeight;
      this.dropped += 1;
    }
  }

  toArray(): Entry[] {
    return [...this.opening, ...this.latest.keys()];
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
