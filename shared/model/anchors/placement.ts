import { LEVEL_COUNT } from '../../config/levels.ts';
import { WASM } from '../../numeric/placement.generated.ts';
import { RowProjector } from '../../numeric/row-projector.ts';
import type { Design } from '../../quantile/whitening.ts';
import { type Scale, scaleBetween } from './interpolation.ts';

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
const TRIAL_ROWS = 400;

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
  const predictor = new RowProjector(planes, new Float64Array(design.columns));
  const { arena, out } = predictor;
  const { addCosts } = arena.kernel(WASM);
  const [own, normal, costs] = [N, N, N * N].map((length) => arena.floats(length));
  const [reaches, halves] = [N, N + 1].map((length) => arena.allocate(Int32Array, length));
  const scales = arena.allocate(Uint32Array, N * N);
  own.values.set(scale);
  normal.values.set(scaleBetween([], 0, 0));
  reaches.values.set(reach);
  scales.values.set(
    scales.values.map((_, at) => (scaleBetween(scale, Math.floor(at / N), at % N) === scale ? own : normal).pointer),
  );
  let total = 0;
  for (let i = 0; i < design.y.length; i += stride) {
    const weight = design.weights ? design.weights[i] : 1;
    total += weight;
    predictor.project(design.x, { first: i, count: 1 });
    addCosts(
      out.cells.pointer,
      design.y[i],
      weight,
      tolerance,
      reaches.pointer,
      scales.pointer,
      costs.pointer,
      halves.pointer,
    );
  }
  return costs.values.map((cost, at) => (at % N > reach[Math.floor(at / N)] ? Infinity : cost / (4 * total)));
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
