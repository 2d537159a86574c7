import { countUpTo } from '../../numeric/order-statistics.ts';
import { sum } from '../../numeric/vectors.ts';
import type { Observations } from '../encoding/observations.ts';

/** The values at which many rows tie, at the two ends of a response. */
export interface PileUps {
  readonly isCount: boolean;
  readonly floor?: number;
  readonly cap?: number;
}

/** A tie matters from this share of the rows, and from this many of them. */
const [TIED_SHARE, TIED_ROWS] = [0.01, 10];
/** The other counts are small where even fewer are at the least, so these tie too. */
const TIED_COUNT_SHARE = 0.005;
/** Whole numbers with a cap are counts if they have no more values than this, and otherwise rounded amounts. */
const MOST_CAPPED_VALUES = 30;

/** The value nearest one end that enough rows share. A tenth as many may lie beyond it, as errors do. */
function pileAtEnd(runs: readonly Run[], share: number): number | undefined {
  const total = sum(runs.map(({ weight }) => weight));
  let beyond = 0;
  for (const [k, { weight, rows }] of runs.entries()) {
    if (rows >= TIED_ROWS && weight >= share * total) return beyond <= weight / 10 ? k : undefined;
    beyond += weight;
  }
  return undefined;
}

interface Run {
  readonly value: number;
  rows: number;
  weight: number;
}

function runsOf({ response, weights }: Observations): Run[] {
  const runs: Run[] = [];
  for (const value of response.slice().sort()) {
    if (runs.at(-1)?.value !== value) runs.push({ value, rows: 0, weight: 0 });
  }
  const values = Float64Array.from(runs, ({ value }) => value);
  for (let i = 0; i < response.length; i++) {
    const run = runs[countUpTo(values, response[i]) - 1];
    run.rows++;
    run.weight += weights ? weights[i] : 1;
  }
  return runs;
}

export function pileUpsOf(sample: Observations): PileUps {
  const runs = runsOf(sample);
  if (runs.length < 2) return { isCount: false };
  const descending = runs.toReversed();
  const top = pileAtEnd(descending, TIED_SHARE);
  // The largest of some small counts can be common too, but a cap is commoner than the value under it.
  const isCap = top !== undefined && descending[top].weight > (descending[top + 1]?.weight ?? Infinity);
  const cap = isCap ? descending[top].value : undefined;
  const isWhole = sample.response.every(Number.isInteger) && (cap === undefined || runs.length <= MOST_CAPPED_VALUES);
  const bottom = pileAtEnd(runs, isWhole ? TIED_COUNT_SHARE : TIED_SHARE);
  const floor = bottom === undefined || runs[bottom].value === cap ? undefined : runs[bottom].value;
  // Under a cap, small counts tie wherever their least value is.
  if (isWhole && runs[0].value >= 0 && cap !== undefined) return { isCount: true, floor: runs[0].value, cap };
  return { isCount: isWhole && floor !== undefined && floor >= 0, floor, cap };
}
