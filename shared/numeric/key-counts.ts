/** Counts 64-bit keys that are already well mixed, each given as two words. */
export class KeyCounts {
  /** Three words to a slot: the key, and its count, which is 0 in an empty slot. */
  private slots: Int32Array;
  private mask: number;
  private distinct = 0;

  constructor(expected: number) {
    this.mask = 2 ** Math.ceil(Math.log2(1.5 * expected + 16)) - 1;
    this.slots = new Int32Array(3 * (this.mask + 1));
  }

  add(high: number, low: number, count = 1): void {
    const at = this.find(high, low);
    const { slots } = this;
    if (slots[at + 2] === 0) this.distinct++;
    slots[at] = high;
    slots[at + 1] = low;
    slots[at + 2] += count;
    if (this.distinct > 0.75 * this.mask) this.grow();
  }

  get(high: number, low: number): number {
    return this.slots[this.find(high, low) + 2];
  }

  visitAll(visit: (high: number, low: number, count: number) => void, slots = this.slots): void {
    for (let at = 0; at < slots.length; at += 3)
      if (slots[at + 2] !== 0) visit(slots[at], slots[at + 1], slots[at + 2]);
  }

  private find(high: number, low: number): number {
    const { slots, mask } = this;
    let slot = low & mask;
    while (slots[3 * slot + 2] !== 0 && (slots[3 * slot] !== high || slots[3 * slot + 1] !== low))
      slot = (slot + 1) & mask;
    return 3 * slot;
  }

  private grow(): void {
    const old = this.slots;
    this.mask = 2 * this.mask + 1;
    this.slots = new Int32Array(2 * old.length);
    this.distinct = 0;
    this.visitAll((high, low, count) => this.add(high, low, count), old);
  }
}
