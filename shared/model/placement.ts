import { Mixer } from '../numeric/mixer.ts';
import type { Design } from '../quantile/whitening.ts';
import { type Scale, scaleBetween } from './interpolation.ts';
import { LEVEL_COUNT } from './levels.ts';

export interface PlacementData {
  readonly design: Design;
  /** The exact fit at every level. */
  readonly planes: readonly Float64Array[];
  readonly scale: Scale;
  readonly tolerance: number;
  /** Ascending percentiles that must be anchors. */
  readonly required: readonly number[];
}

const N = LEVEL_COUNT;
const TRIAL_ROWS = 1000;

/**
 * Finds the best anchors by dynamic programming, for any count from `fewest` up. A gap between two anchors costs the
 * mean squared change that interpolating across it makes to the number of quantiles under a row's response.
 * Uses every `stride`-th row.
 */
export function anchorPlacer(data: PlacementData, fewest: number, stride: number): (count: number) => number[] {
  const reach = new Int32Array(N).map(
    (_, from) => (data.required.find((percentile) => percentile > from + 1) ?? N) - 1,
  );
  const trialStride = Math.floor(data.design.y.length / TRIAL_ROWS);
  if (trialStride > 2 * stride) {
    // A few rows show which gaps cost more alone than a whole good placement, and those need not be priced.
    const trial = gapCosts(data, reach, trialStride);
    const limit = 1.5 * cheapest(trial, fewest).cost + 0.1;
    for (let from = 0; from < N - 1; from++) while (trial[from * N + reach[from]] > limit) reach[from]--;
  }
  const costs = gapCosts(data, reach, stride);
  return (count) => cheapest(costs, count).anchors;
}

/** For the gap from one level's index to a higher one, at `from * N + to`. Infinite past `reach[from]`. */
function gapCosts(
  { design, planes, scale, tolerance }: PlacementData,
  reach: Int32Array,
  stride: number,
): Float64Array {
  const costs = new Float64Array(N * N);
  const predictor = new Mixer(planes, new Float64Array(design.columns));
  const scales = [scale, scaleBetween([], 0, 0)].map((values) => Float64Array.from(values));
  const isFlat = Uint8Array.from(costs, (_, at) => Number(scaleBetween(scale, Math.floor(at / N), at % N) !== scale));
  const residuals = new Float64Array(N);
  // In halves: 2 for a quantile under the response, 1 for a tie.
  const halves = new Int32Array(N);
  const halvesBefore = new Int32Array(N + 1);
  let total = 0;
  for (let i = 0; i < design.y.length; i += stride) {
    const weight = design.weights ? design.weights[i] : 1;
    total += weight;
    const quantiles = predictor.mix(design.x, { first: i, count: 1 });
    for (let k = 0; k < N; k++) {
      residuals[k] = design.y[i] - quantiles[k];
      halves[k] = (residuals[k] > tolerance ? 1 : 0) + (residuals[k] >= -tolerance ? 1 : 0);
      halvesBefore[k + 1] = halvesBefore[k] + halves[k];
    }
    // A gap over which the row keeps its side costs nothing.
    for (let from = N - 2, change = N; from >= 0; from--) {
      if (halves[from + 1] !== halves[from]) change = from + 1;
      for (let to = Math.max(change, from + 2); to <= reach[from]; to++) {
        const along = scales[isFlat[from * N + to]];
        const guessed = halvesAcross(along, residuals, from, to, change, tolerance);
        costs[from * N + to] += weight * (guessed - halvesBefore[to] + halvesBefore[from + 1]) ** 2;
      }
    }
  }
  return costs.map((cost, at) => (at % N > reach[Math.floor(at / N)] ? Infinity : cost / (4 * total)));
}

/** The halves at the levels strictly inside a gap, once they are interpolated. The search starts at level `near`. */
function halvesAcross(
  along: Float64Array,
  residuals: Float64Array,
  from: number,
  to: number,
  near: number,
  tolerance: number,
): number {
  const fall = residuals[from] - residuals[to];
  if (fall === 0)
    return (to - from - 1) * (Number(residuals[from] > tolerance) + Number(residuals[from] >= -tolerance));
  const rate = (along[to] - along[from]) / fall;
  const zero = along[from] + rate * residuals[from];
  const margin = Math.abs(rate) * tolerance;
  let first = near;
  while (first > from + 1 && along[first - 1] >= zero - margin) first--;
  while (first < to && along[first] < zero - margin) first++;
  let after = first;
  while (after < to && along[after] <= zero + margin) after++;
  return after - first + 2 * (fall > 0 ? first - from - 1 : to - after);
}

function cheapest(costs: Float64Array, count: number): { anchors: number[]; cost: number } {
  let best = new Float64Array(N).fill(Infinity, 1);
  const previous: Int32Array[] = [];
  for (let gaps = 1; gaps < count; gaps++) {
    const next = new Float64Array(N).fill(Infinity);
    const chosen = new Int32Array(N);
    for (let to = 1; to < N; to++) {
      for (let from = 0; from < to; from++) {
        // Among equal costs the small charge prefers even gaps; the margin keeps rounding from deciding.
        const cost = best[from] + costs[from * N + to] + 1e-9 * (to - from) ** 2;
        if (cost >= next[to] * (1 - 1e-12)) continue;
        next[to] = cost;
        chosen[to] = from;
      }
    }
    previous.push(chosen);
    best = next;
  }
  const indices = [N - 1];
  for (const chosen of previous.toReversed()) indices.unshift(chosen[indices[0]]);
  return { anchors: indices.map((index) => index + 1), cost: best[N - 1] };
}
