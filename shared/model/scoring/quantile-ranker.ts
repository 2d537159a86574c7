import { LEVEL_COUNT } from '../../config/levels.ts';
import type { Options } from '../../config/options.ts';
import { TRANSFORMS } from '../../config/transforms.ts';
import type { Floats, Slab } from '../../numeric/arena.ts';
import type { Span } from '../../numeric/matrix.ts';
import { type Kernel as RankingKernel, WASM } from '../../numeric/ranking.generated.ts';
import { LONG_SPAN_VALUES, RowProjector } from '../../numeric/row-projector.ts';
import type { Design } from '../../quantile/whitening.ts';
import type { EncodedRows } from '../encoding/encoder.ts';
import type { Encoding } from '../encoding/encoding.ts';
import type { PeerLaw, Shares } from '../first-stage/peer-law.ts';
import { QuantileCurve } from '../first-stage/quantile-curve.ts';
import type { Model } from '../model.ts';
import { Standings } from './standings.ts';

export interface ScoreRule {
  readonly scoreRule: Options['scoreRule'];
  /** A response this near to a quantile ties with it. */
  readonly tolerance: number;
  /** Quantiles are raised to this, on the model's scale. */
  readonly least?: number;
  /** From the model's scale to the response's own units. */
  readonly invert?: (value: number) => number;
}

type RankedRows = Design & Pick<EncodedRows, 'offsets' | 'law'>;

/** The rule for an encoding's rows. A first stage bounds and converts the quantiles itself. */
export function scoreRuleOf(
  { response, stage }: Encoding,
  scoreRule: ScoreRule['scoreRule'],
): Omit<ScoreRule, 'tolerance'> {
  if (stage) return { scoreRule };
  const { apply, invert } = TRANSFORMS[response.transform];
  const least = response.floor ?? response.least;
  return { scoreRule, least: least === undefined ? undefined : apply(least), invert };
}

/** The middle of an interval of shares, as a percentile. */
export const midrankOf = ({ under, upTo }: Shares): number =>
  Math.min(Math.max(Math.round(50 * (under + upTo)), 1), LEVEL_COUNT);

const levelsUpTo = (share: number): number => Math.min(Math.floor(100 * share), LEVEL_COUNT);

function copyPlaces(places: Int32Array, count: number, { score, below, upTo }: Standings, first: number): void {
  for (let k = 0; k < count; k++) {
    score[first + k] = places[3 * k];
    below[first + k] = places[3 * k + 1];
    upTo[first + k] = places[3 * k + 2];
  }
}

/** A quantile in the response's own units, for a model with no first stage. */
function responseOf({ least = -Infinity, invert }: ScoreRule, quantile: number, offset = 0): number {
  // Taking an offset from the bound and adding it back can round to just under it.
  const value = Math.max(quantile + offset, least);
  return invert ? invert(value) : value;
}

/** Scores rows against 99 planes. The rule for a model with no first stage is in kernels/ranking.ts. */
export class QuantileRanker {
  readonly rule: ScoreRule;
  /** The anchors' quantiles for the row that `predict` was last given: as predicted, and sorted and bounded. */
  readonly predicted = new Float64Array(LEVEL_COUNT);
  readonly sorted = new Float64Array(LEVEL_COUNT);
  private readonly predictor: RowProjector;
  private readonly kernel: RankingKernel;
  private readonly responses: Floats;
  private readonly bounds: Floats;
  private readonly weights: Floats;
  /** Three for each row: its score, `below` and `upTo`. */
  private readonly places: Slab<Int32Array>;
  private readonly gaps: Floats;
  private readonly distances: Floats;
  private readonly firstRow: Float64Array;
  private readonly curve: QuantileCurve;
  private readonly shares: Shares = { under: 0, upTo: 0 };

  constructor(planes: readonly ArrayLike<number>[], rule: ScoreRule) {
    this.rule = rule;
    this.predictor = new RowProjector(planes, new Float64Array(planes[0].length), undefined, LONG_SPAN_VALUES);
    const { arena, spanRows, out } = this.predictor;
    this.kernel = arena.kernel(WASM);
    this.responses = arena.floats(spanRows);
    this.bounds = arena.floats(spanRows);
    this.weights = arena.floats(spanRows);
    this.places = arena.allocate(Int32Array, 3 * spanRows);
    this.gaps = arena.floats(LEVEL_COUNT);
    this.distances = arena.floats(LEVEL_COUNT);
    this.firstRow = out.cells.values.subarray(0, LEVEL_COUNT);
    this.curve = new QuantileCurve(rule.tolerance);
  }

  /** Makes a row the subject of `scoreOf` and `quantileOf`. */
  predict(design: RankedRows, row: number): void {
    this.predictor.project(design.x, { first: row, count: 1 });
    this.load(design, { first: row, count: 1 });
    this.predicted.set(this.firstRow);
    this.place(1);
    this.sorted.set(this.firstRow);
  }

  /** The score that the row would have with another `y`. */
  scoreOf({ law }: RankedRows, row: number, y: number): number {
    if (law) {
      law.locate(row, y, this.curveAt(this.sorted, 0), this.shares);
      return midrankOf(this.shares);
    }
    this.firstRow.set(this.predicted);
    this.responses.values[0] = y;
    this.place(1);
    return this.places.values[0];
  }

  /** The quantile of the row's peers, in the response's own units. */
  quantileOf({ law, offsets }: RankedRows, row: number, percentile: number): number {
    if (law) return law.quantile(row, percentile / 100, this.curveAt(this.sorted, 0));
    return responseOf(this.rule, this.sorted[percentile - 1], offsets?.[row]);
  }

  /** Writes the design's rows into `standings`, from row `first` on. */
  rank(design: RankedRows, standings = new Standings(design.y.length), first = 0): Standings {
    const { predictor, responses, weights, gaps, distances } = this;
    const isTallied = standings.isTallied && !design.law;
    if (isTallied) {
      gaps.values.set(standings.gaps);
      distances.values.set(standings.distances);
    }
    for (const span of predictor.spans(design.y.length)) {
      predictor.project(design.x, span);
      this.load(design, span);
      standings.crossed += this.place(span.count);
      if (design.law) this.locate(design.law, design.y, span, standings, first);
      else this.unload(design, span, standings, first);
      if (isTallied)
        this.kernel.tally(
          predictor.out.rowAt(0),
          span.count,
          responses.pointer,
          weights.pointer,
          gaps.pointer,
          distances.pointer,
        );
    }
    if (isTallied) [standings.gaps, standings.distances] = [gaps.values.slice(), distances.values.slice()];
    return standings;
  }

  private load({ y, weights: given, offsets }: RankedRows, { first, count }: Span): void {
    const responses = this.responses.values;
    const weights = this.weights.values;
    const bounds = this.bounds.values;
    const { least = -Infinity } = this.rule;
    for (let k = 0; k < count; k++) {
      responses[k] = y[first + k];
      weights[k] = given ? given[first + k] : 1;
      bounds[k] = offsets ? least - offsets[first + k] : least;
    }
  }

  private place(count: number): number {
    const { predictor, responses, bounds, rule, places } = this;
    return this.kernel.rank(
      predictor.out.rowAt(0),
      count,
      responses.pointer,
      bounds.pointer,
      rule.tolerance,
      rule.scoreRule === 'paper',
      places.pointer,
    );
  }

  private unload(design: RankedRows, span: Span, standings: Standings, first: number): void {
    const { kept, quantiles, shares } = standings;
    copyPlaces(this.places.values, span.count, standings, first + span.first);
    if (shares) this.findShares(design.y, span, shares, first);
    for (let n = 0; n < kept.length; n++) this.findQuantiles(design, span, kept[n], quantiles[n], first);
  }

  private locate(law: PeerLaw, y: Float64Array, span: Span, standings: Standings, first: number): void {
    const { score, below, upTo, kept, quantiles, shares: wanted } = standings;
    const { shares } = this;
    const sorted = this.predictor.out.cells.values;
    for (let k = 0, row = span.first, to = first + row; k < span.count; k++, row++, to++) {
      const curve = this.curveAt(sorted, k * LEVEL_COUNT);
      law.locate(row, y[row], curve, shares);
      // In the same pass, while the law still has this row's distribution.
      for (let n = 0; n < kept.length; n++) quantiles[n][to] = law.quantile(row, kept[n] / 100, curve);
      score[to] = midrankOf(shares);
      below[to] = levelsUpTo(shares.under);
      upTo[to] = levelsUpTo(shares.upTo);
      if (!wanted) continue;
      wanted.under[to] = shares.under;
      wanted.upTo[to] = shares.upTo;
    }
  }

  private findShares(y: Float64Array, span: Span, wanted: NonNullable<Standings['shares']>, first: number): void {
    const sorted = this.predictor.out.cells.values;
    const bounds = this.bounds.values;
    for (let k = 0, row = span.first; k < span.count; k++, row++) {
      const curve = this.curveAt(sorted, k * LEVEL_COUNT);
      wanted.under[first + row] = y[row] <= bounds[k] + this.rule.tolerance ? 0 : curve.shareUnder(y[row]);
      wanted.upTo[first + row] = curve.shareUpTo(y[row]);
    }
  }

  private findQuantiles(design: RankedRows, span: Span, percentile: number, out: Float64Array, first: number): void {
    const sorted = this.predictor.out.cells.values;
    const { offsets } = design;
    for (let k = 0, row = span.first; k < span.count; k++, row++)
      out[first + row] = responseOf(this.rule, sorted[k * LEVEL_COUNT + percentile - 1], offsets ? offsets[row] : 0);
  }

  private curveAt(values: Float64Array, start: number): QuantileCurve {
    this.curve.values = values;
    this.curve.start = start;
    return this.curve;
  }
}

export function rankerOf({ coefficients, encoding, options, tolerance }: Model): QuantileRanker {
  return new QuantileRanker(coefficients, { ...scoreRuleOf(encoding, options.scoreRule), tolerance });
}
