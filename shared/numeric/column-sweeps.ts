import { Arena } from './arena.ts';
import { WASM } from './columns.generated.ts';

const RUN = 2048;

function makeTools() {
  const arena = new Arena();
  return {
    kernel: arena.kernel(WASM),
    run: arena.floats(RUN),
    words: arena.allocate(Int32Array, 2 * RUN),
    extremes: arena.floats(7),
  };
}
type Tools = ReturnType<typeof makeTools>;
let tools: Tools | undefined;

/** Copies one run of the values after another to where kernels can see it. */
function inRuns(values: Float64Array, visit: (tools: Tools, first: number, count: number) => void): void {
  tools ??= makeTools();
  for (let first = 0; first < values.length; first += RUN) {
    const count = Math.min(RUN, values.length - first);
    tools.run.values.set(values.subarray(first, first + count));
    if (count % 2 === 1) tools.run.values[count] = values[first + count - 1];
    visit(tools, first, count);
  }
}

/** The places of the values that are not from `low` to `high`, NaN among them. */
export function placesOutside(values: Float64Array, low: number, high: number): number[] {
  const places: number[] = [];
  inRuns(values, ({ kernel, run, words }, first, count) => {
    const found = kernel.listOutside(run.pointer, count, low, high, words.pointer);
    for (let k = 0; k < found; k++) places.push(first + words.values[k]);
  });
  return places;
}

export interface Extremes {
  readonly min: number;
  readonly max: number;
  readonly leastPositive: number;
}

/** NaN is passed over. The largest double stands for infinity, which JSON cannot hold. */
export function extremesOf(values: Float64Array): Extremes {
  const none = Number.MAX_VALUE;
  const known = Float64Array.of(none, none, -none, -none, none, none, none);
  inRuns(values, ({ kernel, run, extremes }, _first, count) => {
    extremes.values.set(known);
    kernel.widen(run.pointer, count, extremes.pointer);
    known.set(extremes.values);
  });
  return {
    min: Math.min(known[0], known[1]),
    max: Math.max(known[2], known[3]),
    leastPositive: Math.min(known[4], known[5]),
  };
}

/** Stirs each value into its row's hash of two words. */
export function absorbInto(hashes: Int32Array, values: Float64Array): void {
  inRuns(values, ({ kernel, run, words }, first, count) => {
    words.values.set(hashes.subarray(2 * first, 2 * (first + count)));
    kernel.absorb(run.pointer, count, words.pointer);
    hashes.set(words.values.subarray(0, 2 * count), 2 * first);
  });
}
