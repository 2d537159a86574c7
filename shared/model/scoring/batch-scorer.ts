import { decileOf, LEVEL_COUNT, PERCENTILES } from '../../config/levels.ts';
import type { Floats } from '../../numeric/arena.ts';
import { placesOutside } from '../../numeric/column-sweeps.ts';
import type { Span } from '../../numeric/matrix.ts';
import { Z_90 } from '../../numeric/normal.ts';
import { LONG_SPAN_VALUES, RowProjector } from '../../numeric/row-projector.ts';
import { labelsOf, valuesOf } from '../encoding/cells.ts';
import { type EncodedRows, Encoder } from '../encoding/encoder.ts';
import { type CategoryVariable, type Encoding, THIN_CATEGORY } from '../encoding/encoding.ts';
import type { Observations } from '../encoding/observations.ts';
import { Relations } from '../encoding/relations.ts';
import type { Model } from '../model.ts';
import { type QuantileRanker, rankerOf } from './quantile-ranker.ts';
import { Standings } from './standings.ts';

/** A row's flags are a set of these, one bit each. */
export const FLAGS = ['floored', 'extrapolated', 'thin_category', 'new_category'] as const;
export type Flag = (typeof FLAGS)[number];
const [FLOORED, EXTRAPOLATED, THIN, NEW] = [1, 2, 4, 8];

export const flagsIn = (bits: number): Flag[] => FLAGS.filter((_, k) => bits & (1 << k));

/** Each set of flags, as the scores show it. */
export const FLAG_SETS = Array.from({ length: 2 ** FLAGS.length }, (_, bits) => flagsIn(bits).join(';'));

interface Interval {
  readonly low: Int32Array;
  readonly high: Int32Array;
}

export interface ScoredBatch {
  readonly standings: Standings;
  readonly flags: Int32Array;
  /** A 90% interval for each score's own error of estimation, where the model has its evidence. */
  readonly interval?: Interval;
}

const Z_SQUARED = Z_90 ** 2;

/** Gives accepted rows all that a model has to say of each. */
export class BatchScorer {
  readonly model: Model;
  readonly encoder: Encoder;
  readonly ranker: QuantileRanker;
  private readonly thinKeys: ReadonlySet<string>[];
  private readonly shiftLeverages: readonly ShiftLeverage[];
  private readonly relations: Relations;
  private readonly leverage?: {
    readonly projector: RowProjector;
    readonly squares: Floats;
    readonly allowances: Float64Array;
  };

  constructor(model: Model) {
    this.model = model;
    this.encoder = new Encoder(model.encoding);
    this.ranker = rankerOf(model);
    this.thinKeys = model.encoding.variables.map(
      (variable) =>
        new Set(
          variable.kind === 'category' && !variable.coded
            ? variable.categories.filter(({ rows }) => rows < THIN_CATEGORY).map(({ key }) => key)
            : [],
        ),
    );
    this.shiftLeverages = shiftLeveragesOf(model.encoding);
    this.relations = new Relations(model.dropped, model.centre);
    const projector =
      model.leverage && new RowProjector(model.leverage.mixtures, model.centre, undefined, LONG_SPAN_VALUES);
    const allowances = Float64Array.of(
      0,
      ...PERCENTILES.map((score) => Z_SQUARED * model.interpolation.mseByDecile[decileOf(score)]),
    );
    this.leverage = projector && { projector, squares: projector.arena.floats(projector.spanRows), allowances };
  }

  /** `kept` are the percentiles whose quantiles are wanted. `isTallied` asks for the pinball loss too. */
  score(observations: Observations, kept: readonly number[], isTallied = false, wantsShares = false): ScoredBatch {
    const batch = this.blank(observations.response.length, kept, isTallied);
    if (wantsShares) batch.standings.withShares();
    this.flag(observations, batch.flags);
    for (const piece of this.encoder.pieces(observations)) this.place(piece, batch, piece.first);
    return batch;
  }

  /** Scores with their shares, and no flags or intervals. */
  sharesAlone(observations: Observations): ScoredBatch {
    const rows = observations.response.length;
    const standings = new Standings(rows, [], false).withShares();
    for (const piece of this.encoder.pieces(observations)) this.ranker.rank(piece, standings, piece.first);
    return { standings, flags: new Int32Array(rows) };
  }

  /** The steps of `score` follow, for a caller that keeps its arrays from call to call. */
  blank(rows: number, kept: readonly number[], isTallied = false): ScoredBatch {
    const interval = this.leverage && { low: new Int32Array(rows), high: new Int32Array(rows) };
    return { standings: new Standings(rows, kept, isTallied), flags: new Int32Array(rows), interval };
  }

  /** Comes after `flag`. Writes the design's rows from row `first` on. */
  place(design: EncodedRows, batch: ScoredBatch, first: number): void {
    this.ranker.rank(design, batch.standings, first);
    // Such a row is unlike any in training, as with two categories that never came together.
    for (const { row } of this.relations.brokenIn(design)) batch.flags[first + row] |= EXTRAPOLATED;
    for (const indices of Object.values(design.categories))
      for (let row = 0; row < indices.length; row++) if (indices[row] < 0) batch.flags[first + row] |= NEW;
    this.bound(design, batch, first);
  }

  flag({ response: observed, covariates }: Observations, flags: Int32Array): void {
    const { response, variables } = this.model.encoding;
    flagOutside(flags, observed, response.floor ?? -Infinity, Infinity, FLOORED);
    variables.forEach((variable, k) => {
      if (variable.kind === 'number')
        flagOutside(flags, valuesOf(covariates[k]), variable.min, variable.max, EXTRAPOLATED);
      else if (this.thinKeys[k].size > 0) {
        const { codes, keys } = labelsOf(covariates[k]);
        const bits = keys.map((key) => (this.thinKeys[k].has(key) ? THIN : 0));
        for (let i = 0; i < flags.length; i++) flags[i] |= bits[codes[i]];
      }
    });
  }

  private bound({ x, y, categories }: EncodedRows, batch: ScoredBatch, first: number): void {
    if (!this.leverage) return;
    const { projector, squares, allowances } = this.leverage;
    const spans = projector.spans(y.length);
    for (let k = 0; k < spans.length; k++) {
      const { count } = spans[k];
      projector.project(x, spans[k]);
      const leverages = projector.out.squaredLengths({ first: 0, count }, squares);
      for (const { variable, leverages: own } of this.shiftLeverages)
        addShiftLeverages(leverages, own, categories[variable], spans[k]);
      writeIntervals(batch, first + spans[k].first, count, leverages, allowances);
    }
  }
}

function addShiftLeverages(leverages: Float64Array, own: Float64Array, indices: Int32Array, span: Span): void {
  for (let i = 0; i < span.count; i++) leverages[i] += own[indices[span.first + i] + 1];
}

/** What the error of a category's shift adds to a row's leverage. The first entry is for a category not seen in training. */
interface ShiftLeverage {
  readonly variable: number;
  readonly leverages: Float64Array;
}

export function shiftLeveragesOf({ variables, shifts, stage }: Encoding): ShiftLeverage[] {
  return (stage?.kind === 'count' ? stage.mean.shifts : (shifts ?? [])).flatMap(({ variable, priorRows }) => {
    if (priorRows === undefined) return [];
    const rows = [0, ...(variables[variable] as CategoryVariable).categories.map((category) => category.rows)];
    return [{ variable, leverages: Float64Array.from(rows, (own) => 1 / (own + priorRows)) }];
  });
}

/** Wilson's interval for a share among `1 / leverage` peers, widened by the allowance for interpolation error. */
function writeIntervals(
  { standings, flags, interval }: ScoredBatch,
  first: number,
  count: number,
  leverages: Float64Array,
  allowances: Float64Array,
): void {
  if (!interval) return;
  const scores = standings.score;
  const { low, high } = interval;
  for (let i = 0, row = first; i < count; i++, row++) {
    const score = scores[row];
    const spread = Z_SQUARED * leverages[i];
    const shrink = 1 / (1 + spread);
    const centre = (score + 50 * spread) * shrink;
    const reach =
      Math.sqrt(spread * (score * (100 - score) + 2500 * spread) + (1 + spread) * allowances[score]) * shrink;
    const hasPeers = reach < Infinity && !(flags[row] & THIN);
    // The whole scores within reach, and always the two next door, which rounding alone can give.
    low[row] = hasPeers ? Math.max(Math.min(Math.ceil(centre - reach) | 0, score - 1), 1) : 1;
    high[row] = hasPeers ? Math.min(Math.max((centre + reach) | 0, score + 1), LEVEL_COUNT) : LEVEL_COUNT;
  }
}

function flagOutside(flags: Int32Array, values: Float64Array, min: number, max: number, flag: number): void {
  for (const row of placesOutside(values, min, max)) flags[row] |= flag;
}
