/** Counts 64-bit keys that are already well mixed, each given as two words. */
export class KeyCounts {
  /** The number of distinct keys. */
  size = 0;
  /** Three words for each, in the order that they came: the key, and its count. */
  entries: Int32Array;
  /** Where an entry ends, or 0. At most a quarter are in use, so that a search seldom takes a second step. */
  private slots: Int32Array;

  constructor(expected: number) {
    const capacity = 2 ** Math.ceil(Math.log2(expected + 16));
    this.entries = new Int32Array(3 * capacity);
    this.slots = new Int32Array(4 * capacity);
  }

  clear(): void {
    this.size = 0;
    this.slots.fill(0);
  }

  add(high: number, low: number, count = 1): void {
    const slot = this.find(high, low);
    const { slots, entries } = this;
    if (slots[slot] !== 0) {
      entries[slots[slot] - 1] += count;
      return;
    }
    const at = 3 * this.size++;
    entries[at] = high;
    entries[at + 1] = low;
    entries[at + 2] = count;
    slots[slot] = at + 3;
    if (at + 3 === entries.length) this.grow();
  }

  addAll(keys: Int32Array): void {
    for (let at = 0; at < keys.length; at += 2) this.add(keys[at], keys[at + 1]);
  }

  get(high: number, low: number): number {
    const end = this.slots[this.find(high, low)];
    return end === 0 ? 0 : this.entries[end - 1];
  }

  private find(high: number, low: number): number {
    const { slots, entries } = this;
    const mask = slots.length - 1;
    let slot = low & mask;
    while (slots[slot] !== 0 && (entries[slots[slot] - 3] !== high || entries[slots[slot] - 2] !== low))
      slot = (slot + 1) & mask;
    return slot;
  }

  private grow(): void {
    const old = this.entries;
    this.entries = new Int32Array(2 * old.length);
    this.slots = new Int32Array(2 * this.slots.length);
    this.size = 0;
    for (let at = 0; at < old.length; at += 3) this.add(old[at], old[at + 1], old[at + 2]);
  }
}
