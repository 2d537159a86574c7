import { ascending } from '../../numeric/column-sweeps.ts';
import { countUpTo } from '../../numeric/order-statistics.ts';
import type { Observations } from '../encoding/observations.ts';
import { countOf } from '../first-stage/stage.ts';

/** The values at which many rows tie, at the two ends of a response. */
export interface PileUps {
  readonly floor?: number;
  readonly cap?: number;
  /** Present where the response is a count: of steps of this size, from the floor. */
  readonly step?: number;
}

/** A tie matters from this share of the rows, and from this many of them. */
const [TIED_SHARE, TIED_ROWS] = [0.01, 10];
/** Values with a cap are counts if they number no more than this, and otherwise rounded amounts. */
const MOST_CAPPED_VALUES = 30;

/** The value nearest one end that enough rows share. A tenth as many may lie beyond it, as errors do. */
function pileAtEnd(runs: readonly Run[]): number | undefined {
  const total = weightOf(runs);
  let beyond = 0;
  for (const [k, { weight, rows }] of runs.entries()) {
    if (rows >= TIED_ROWS && weight >= TIED_SHARE * total) return beyond <= weight / 10 ? k : undefined;
    beyond += weight;
  }
  return undefined;
}

interface Run {
  readonly value: number;
  readonly rows: number;
  weight: number;
}

const weightOf = (runs: readonly Run[]): number => runs.reduce((total, { weight }) => total + weight, 0);

function runsOf({ response, weights }: Observations): Run[] {
  const sorted = ascending(response);
  const runs: Run[] = [];
  for (let start = 0, end = 1; start < sorted.length; start = end++) {
    while (sorted[end] === sorted[start]) end++;
    runs.push({ value: sorted[start], rows: end - start, weight: weights ? 0 : end - start });
  }
  if (!weights) return runs;
  const values = Float64Array.from(runs, ({ value }) => value);
  for (let i = 0; i < response.length; i++) runs[countUpTo(values, response[i]) - 1].weight += weights[i];
  return runs;
}

/** A count has this share of its other values within ten steps of its floor. A finer grid is only an amount's rounding. */
const [SMALL_WHOLE_SHARE, SMALL_SHARE] = [0.05, 0.3];

/** The step of a count, given its values from the floor up. It need not be 1: a fee for each event is a count too. */
function stepOf([{ value: least }, ...others]: readonly Run[]): number | undefined {
  const isWhole = Number.isInteger(least) && others.every(({ value }) => Number.isInteger(value));
  const smallest = others.reduce(
    (gap, { value }, k) => Math.min(gap, value - (others[k - 1]?.value ?? least)),
    Infinity,
  );
  const isOnGrid = (step: number): boolean =>
    others.every(({ value }) => Number.isInteger(countOf({ least, step }, value)));
  const step = isOnGrid(smallest) ? smallest : isWhole ? 1 : undefined;
  if (!step || others.length === 0) return undefined;
  const small = others.filter(({ value }) => value <= least + 10.5 * step);
  return weightOf(small) >= (isWhole ? SMALL_WHOLE_SHARE : SMALL_SHARE) * weightOf(others) ? step : undefined;
}

export function pileUpsOf(sample: Observations): PileUps {
  const runs = runsOf(sample);
  if (runs.length < 2) return {};
  const descending = runs.toReversed();
  const top = pileAtEnd(descending);
  // The largest of some small counts can be common too, but a cap is commoner than the value under it.
  const isCap = top !== undefined && descending[top].weight > (descending[top + 1]?.weight ?? Infinity);
  const cap = isCap ? descending[top].value : undefined;
  // Small counts tie however few are at the least: so does anything that starts at 0, or has few values under a cap.
  const startsAtLeast = isCap ? runs.length <= MOST_CAPPED_VALUES : runs[0].value === 0;
  const bottom = pileAtEnd(runs);
  const least = startsAtLeast ? 0 : isCap ? undefined : bottom;
  const step = least === undefined || runs[least].value < 0 ? undefined : stepOf(runs.slice(least));
  if (least !== undefined && step) return { floor: runs[least].value, cap, step };
  const floor = runs[bottom ?? -1]?.value;
  return { floor: floor === cap ? undefined : floor, cap };
}
