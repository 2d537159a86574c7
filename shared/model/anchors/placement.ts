import { LEVEL_COUNT, PERCENTILES } from '../../config/levels.ts';
import { Arena, type Floats, type Pointer, type Slab } from '../../numeric/arena.ts';
import { type Kernel, WASM } from '../../numeric/placement.generated.ts';
import { LONG_SPAN_VALUES, RowProjector } from '../../numeric/row-projector.ts';
import { sum } from '../../numeric/vectors.ts';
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
  const gaps = new Gaps(data);
  const trialStride = Math.floor(data.design.y.length / TRIAL_ROWS);
  if (trialStride > 2 * stride) {
    // A few rows show which gaps cost more alone than a whole good placement, and those need not be priced.
    gaps.price(trialStride);
    gaps.dropOver(1.5 * gaps.cheapest(fewest).cost + 0.1);
  }
  gaps.price(stride);
  return (count) => gaps.cheapest(count).anchors;
}

/** For each level, the least cost of reaching it in some number of gaps, and where the last of them starts. */
interface Ways {
  readonly costs: Floats;
  readonly starts: Slab<Int32Array>;
}

/** The kernel's `Gaps`, in which levels go by their indices. */
class Gaps {
  private readonly data: PlacementData;
  private readonly predictor: RowProjector;
  private readonly kernel: Kernel;
  private readonly pointer: Pointer;
  private readonly reach: Slab<Int32Array>;
  private readonly costs: Floats;
  /** What turns a sum of squared halves into a mean square. */
  private unit = 0;
  /** By the number of gaps, as far as any count has needed. */
  private ways: Ways[] = [];

  constructor(data: PlacementData) {
    const { design, planes, scale, required } = data;
    this.data = data;
    this.predictor = new RowProjector(planes, new Float64Array(design.columns), new Arena(), LONG_SPAN_VALUES);
    const { arena } = this.predictor;
    this.kernel = arena.kernel(WASM);
    this.costs = arena.floats(N * N);
    this.reach = arena.allocate(Int32Array, N);
    this.reach.values.set(PERCENTILES.map((from) => (required.find((percentile) => percentile > from) ?? N) - 1));
    const parts = [this.reach, scalesIn(arena, scale), this.costs, arena.allocate(Int32Array, N + 1)];
    const fields = arena.allocate(Uint32Array, parts.length);
    fields.values.set(parts.map(({ pointer }) => pointer));
    this.pointer = fields.pointer;
  }

  /** Sets the costs from every `stride`-th row. */
  price(stride: number): void {
    const { predictor, data } = this;
    const { arena, out } = predictor;
    const { x, y, columns, weights } = data.design;
    const count = Math.ceil(y.length / stride);
    const [responses, own] = [count, count].map((length) => arena.floats(length));
    const taken = everyNth(x, columns, stride);
    responses.values.set(everyNth(y, 1, stride));
    if (weights) own.values.set(everyNth(weights, 1, stride));
    else own.values.fill(1);
    this.costs.values.fill(0);
    for (const span of predictor.spans(count)) {
      predictor.project(taken, span);
      const { first } = span;
      this.kernel.addRows(this.pointer, span.count, out.rowAt(0), responses.at(first), own.at(first), data.tolerance);
    }
    this.unit = 4 * sum(own.values);
    this.ways = [this.newWays()];
    this.ways[0].costs.values.fill(Infinity, 1);
  }

  /** From each level, leaves out the longest gaps while they cost more than this. */
  dropOver(limit: number): void {
    const [reach, costs] = [this.reach.values, this.costs.values];
    for (let from = 0; from < N - 1; from++) while (costs[from * N + reach[from]] / this.unit > limit) reach[from]--;
  }

  cheapest(count: number): { anchors: number[]; cost: number } {
    const { ways } = this;
    while (ways.length < count) {
      const [{ costs: best }, next] = [ways[ways.length - 1], this.newWays()];
      this.kernel.extend(this.pointer, this.unit, best.pointer, next.costs.pointer, next.starts.pointer);
      ways.push(next);
    }
    const indices = [N - 1];
    for (let gaps = count - 1; gaps > 0; gaps--) indices.unshift(ways[gaps].starts.values[indices[0]]);
    return { anchors: indices.map((index) => index + 1), cost: ways[count - 1].costs.values[N - 1] };
  }

  private newWays(): Ways {
    const { arena } = this.predictor;
    return { costs: arena.floats(N), starts: arena.allocate(Int32Array, N) };
  }
}

/** For each gap, the address of the scale to interpolate it in. */
function scalesIn(arena: Arena, scale: Scale): Slab<Uint32Array> {
  const [own, normal] = [N, N].map((length) => arena.floats(length));
  const scales = arena.allocate(Uint32Array, N * N);
  own.values.set(scale);
  normal.values.set(scaleBetween([], 0, 0));
  scales.values.fill(own.pointer);
  // A scale never falls, so only the shortest gaps from a level can be flat.
  for (let from = 0; from < N; from++)
    for (let to = from + 1; to < N && scaleBetween(scale, from, to) !== scale; to++)
      scales.values[from * N + to] = normal.pointer;
  return scales;
}

function everyNth(values: Float64Array, width: number, stride: number): Float64Array {
  if (stride === 1) return values;
  const taken = new Float64Array(Math.ceil(values.length / width / stride) * width);
  for (let at = 0; at < taken.length; at += width) taken.set(values.subarray(at * stride, at * stride + width), at);
  return taken;
}
