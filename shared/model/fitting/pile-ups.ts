import { ascending, extremesOf } from '../../numeric/column-sweeps.ts';
import { countUpTo } from '../../numeric/order-statistics.ts';
import { plusScaled, sum } from '../../numeric/vectors.ts';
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

/** A response's distinct values in ascending order, with the rows and the weight at each. */
type Runs = Readonly<Record<'values' | 'rows' | 'weights', Float64Array>>;

/** The value nearest one end that enough rows share. A tenth as many may lie beyond it, as errors do. */
function pileAtEnd({ rows, weights }: Runs, direction: 1 | -1): number | undefined {
  const least = TIED_SHARE * sum(weights);
  const most = extremesOf(weights).max;
  const end = direction > 0 ? 0 : rows.length - 1;
  for (let k = end, beyond = 0; k >= 0 && k < rows.length && beyond <= most / 10; k += direction) {
    if (rows[k] >= TIED_ROWS && weights[k] >= least) return beyond <= weights[k] / 10 ? k : undefined;
    beyond += weights[k];
  }
  return undefined;
}

function runsOf({ response, weights: given }: Observations): Runs {
  const { values, rows } = distinctIn(ascending(response));
  if (!given) return { values, rows, weights: rows };
  const weights = new Float64Array(values.length);
  for (let i = 0; i < response.length; i++) weights[countUpTo(values, response[i]) - 1] += given[i];
  return { values, rows, weights };
}

function distinctIn(sorted: Float64Array): Omit<Runs, 'weights'> {
  const values = new Float64Array(sorted.length);
  const rows = new Float64Array(sorted.length);
  let count = 0;
  for (let i = 0; i < sorted.length; i++) {
    if (i === 0 || sorted[i] !== sorted[i - 1]) values[count++] = sorted[i];
    rows[count - 1]++;
  }
  return { values: values.subarray(0, count), rows: rows.subarray(0, count) };
}

/** A count has this share of its other values within ten steps of its floor. A finer grid is only an amount's rounding. */
const [SMALL_WHOLE_SHARE, SMALL_SHARE] = [0.05, 0.3];

/** The step of a count whose floor is the run `first`. It need not be 1: a fee for each event is a count too. */
function stepOf({ values, weights }: Runs, first: number): number | undefined {
  const least = values[first];
  const others = values.subarray(first + 1);
  if (others.length === 0) return undefined;
  const isWhole = Number.isInteger(least) && others.every(Number.isInteger);
  const smallest = extremesOf(plusScaled(others, -1, values.subarray(first))).min;
  const isOnGrid = others.every((value) => Number.isInteger(countOf({ least, step: smallest }, value)));
  const step = isOnGrid ? smallest : isWhole ? 1 : undefined;
  if (!step) return undefined;
  const small = sum(weights.subarray(first + 1, countUpTo(values, least + 10.5 * step)));
  return small >= (isWhole ? SMALL_WHOLE_SHARE : SMALL_SHARE) * sum(weights.subarray(first + 1)) ? step : undefined;
}

export function pileUpsOf(sample: Observations): PileUps {
  const runs = runsOf(sample);
  const { values, weights } = runs;
  if (values.length < 2) return {};
  const top = pileAtEnd(runs, -1);
  // The largest of some small counts can be common too, but a cap is commoner than the value under it.
  const isCap = top !== undefined && top > 0 && weights[top] > weights[top - 1];
  const cap = isCap ? values[top] : undefined;
  // Small counts tie however few are at the least: so does anything that starts at 0, or has few values under a cap.
  const startsAtLeast = isCap ? values.length <= MOST_CAPPED_VALUES : values[0] === 0;
  const bottom = pileAtEnd(runs, 1);
  const least = startsAtLeast ? 0 : isCap ? undefined : bottom;
  const step = least === undefined || values[least] < 0 ? undefined : stepOf(runs, least);
  if (least !== undefined && step) return { floor: values[least], cap, step };
  const floor = bottom === undefined ? undefined : values[bottom];
  return { floor: floor === cap ? undefined : floor, cap };
}
