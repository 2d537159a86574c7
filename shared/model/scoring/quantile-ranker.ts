import { LEVEL_COUNT } from '../../config/levels.ts';
import type { Options } from '../../config/options.ts';
import type { Floats, Slab } from '../../numeric/arena.ts';
import type { Span } from '../../numeric/matrix.ts';
import { type Kernel as RankingKernel, WASM } from '../../numeric/ranking.generated.ts';
import { RowProjector } from '../../numeric/row-projector.ts';
import type { Design } from '../../quantile/whitening.ts';
import type { Model } from '../model.ts';

export interface ScoreRule {
  readonly scoreRule: Options['scoreRule'];
  /** A response this near to a quantile ties with it. */
  readonly tolerance: number;
}

const ZEROS = new Float64Array(LEVEL_COUNT);

/** Where some rows stand among their predicted quantiles. */
export class Standings {
  readonly score: Int32Array;
  /** How many quantiles are under the response, and how many are under it or tie with it. */
  readonly below: Uint8Array;
  readonly upTo: Uint8Array;
  /** The sorted quantiles at the kept percentiles, on the model's scale. */
  readonly quantiles: Float64Array[];
  readonly kept: readonly number[];
  /** At each level, the weighted sum of `quantile - response`, and of its size: together they give the pinball loss. */
  gaps: Float64Array = ZEROS;
  distances: Float64Array = ZEROS;
  /** Whether those sums are wanted. */
  readonly isTallied: boolean;
  /** The number of rows whose planes cross. */
  crossed = 0;

  constructor(rows: number, kept: readonly number[] = [], isTallied = true) {
    this.isTallied = isTallied;
    this.score = new Int32Array(rows);
    this.below = new Uint8Array(rows);
    this.upTo = new Uint8Array(rows);
    this.kept = kept;
    this.quantiles = kept.map(() => new Float64Array(rows));
  }
}

/** Scores rows against 99 planes. The rule itself is in kernels/ranking.ts. */
export class QuantileRanker {
  readonly rule: ScoreRule;
  /** The quantiles of the row that `predict` was last given: as predicted, and sorted. */
  readonly predicted = new Float64Array(LEVEL_COUNT);
  readonly sorted = new Float64Array(LEVEL_COUNT);
  private readonly predictor: RowProjector;
  private readonly kernel: RankingKernel;
  private readonly responses: Floats;
  private readonly weights: Floats;
  /** Three for each row: its score, `below` and `upTo`. */
  private readonly places: Slab<Int32Array>;
  private readonly gaps: Floats;
  private readonly distances: Floats;
  private readonly firstRow: Float64Array;

  constructor(planes: readonly ArrayLike<number>[], rule: ScoreRule) {
    this.rule = rule;
    this.predictor = new RowProjector(planes, new Float64Array(planes[0].length));
    const { arena, spanRows, out } = this.predictor;
    this.kernel = arena.kernel(WASM);
    this.responses = arena.floats(spanRows);
    this.weights = arena.floats(spanRows);
    this.places = arena.allocate(Int32Array, 3 * spanRows);
    this.gaps = arena.floats(LEVEL_COUNT);
    this.distances = arena.floats(LEVEL_COUNT);
    this.firstRow = out.cells.values.subarray(0, LEVEL_COUNT);
  }

  predict({ x }: Design, row: number): void {
    this.predictor.project(x, { first: row, count: 1 });
    this.predicted.set(this.firstRow);
    this.place(1);
    this.sorted.set(this.firstRow);
  }

  /** The score of a response among the quantiles of the row that `predict` was last given. */
  scoreOf(y: number): number {
    this.firstRow.set(this.predicted);
    this.responses.values[0] = y;
    this.place(1);
    return this.places.values[0];
  }

  /** Writes the design's rows into `standings`, from row `first` on. */
  rank(design: Design, standings = new Standings(design.y.length), first = 0): Standings {
    const { predictor, responses, weights, gaps, distances } = this;
    if (standings.isTallied)
      for (const [slab, sums] of [
        [gaps, standings.gaps],
        [distances, standings.distances],
      ] as const)
        slab.values.set(sums);
    for (const span of predictor.spans(design.y.length)) {
      predictor.project(design.x, span);
      this.load(design, span);
      standings.crossed += this.place(span.count);
      this.unload(standings, first + span.first, span.count);
      if (!standings.isTallied) continue;
      this.kernel.tally(
        predictor.out.rowAt(0),
        span.count,
        responses.pointer,
        weights.pointer,
        gaps.pointer,
        distances.pointer,
      );
    }
    if (standings.isTallied) [standings.gaps, standings.distances] = [gaps.values.slice(), distances.values.slice()];
    return standings;
  }

  private load({ y, weights: given }: Design, { first, count }: Span): void {
    const responses = this.responses.values;
    const weights = this.weights.values;
    for (let k = 0; k < count; k++) {
      responses[k] = y[first + k];
      weights[k] = given ? given[first + k] : 1;
    }
  }

  private place(count: number): number {
    const { predictor, responses, rule, places } = this;
    return this.kernel.rank(
      predictor.out.rowAt(0),
      count,
      responses.pointer,
      rule.tolerance,
      rule.scoreRule === 'paper',
      places.pointer,
    );
  }

  private unload({ score, below, upTo, kept, quantiles }: Standings, first: number, count: number): void {
    const places = this.places.values;
    const sorted = this.predictor.out.cells.values;
    for (let k = 0; k < count; k++) {
      score[first + k] = places[3 * k];
      below[first + k] = places[3 * k + 1];
      upTo[first + k] = places[3 * k + 2];
    }
    for (let n = 0; n < kept.length; n++) {
      for (let k = 0, values = quantiles[n]; k < count; k++) values[first + k] = sorted[k * LEVEL_COUNT + kept[n] - 1];
    }
  }
}

export function rankerOf({
  coefficients,
  options,
  tolerance,
}: Pick<Model, 'coefficients' | 'options' | 'tolerance'>): QuantileRanker {
  return new QuantileRanker(coefficients, { scoreRule: options.scoreRule, tolerance });
}
