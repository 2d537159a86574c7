/** The rows that a line search may cross: at each, after its step, the slope of the loss goes up by its gain. */
export class Breakpoints {
  count = 0;
  readonly rows: Int32Array;
  readonly steps: Float64Array;
  readonly gains: Float64Array;

  constructor(capacity: number) {
    this.rows = new Int32Array(capacity);
    this.steps = new Float64Array(capacity);
    this.gains = new Float64Array(capacity);
  }

  add(row: number, step: number, gain: number): void {
    this.rows[this.count] = row;
    this.steps[this.count] = step;
    this.gains[this.count++] = gain;
  }

  /**
   * A weighted median: the position of the breakpoint at which the gains first reach `needed`, with those crossed on
   * the way moved before it. -1 if they never do.
   */
  turningPoint(needed: number): number {
    const { steps, gains } = this;
    let [low, high, rest, found] = [0, this.count - 1, needed, -1];
    while (low <= high) {
      this.swap((low + high) >> 1, high);
      let split = low;
      let gained = 0;
      for (let k = low; k < high; k++) {
        // Equal steps go to alternate sides, or a run of them would take quadratic time.
        if (steps[k] < steps[high] || (steps[k] === steps[high] && k % 2 === 0)) {
          gained += gains[k];
          this.swap(k, split++);
        }
      }
      this.swap(split, high);
      if (gained + gains[split] >= rest) {
        found = split;
        if (gained < rest) break;
        high = split - 1;
      } else {
        rest -= gained + gains[split];
        low = split + 1;
      }
    }
    return found;
  }

  private swap(a: number, b: number): void {
    const { rows, steps, gains } = this;
    const row = rows[a];
    const step = steps[a];
    const gain = gains[a];
    rows[a] = rows[b];
    steps[a] = steps[b];
    gains[a] = gains[b];
    rows[b] = row;
    steps[b] = step;
    gains[b] = gain;
  }
}
