import { type Mixer, mixerOf } from '../numeric/mixer.ts';
import type { Design } from '../quantile/whitening.ts';
import { type Cells, labelsOf, lengthOf, valuesOf } from './cells.ts';
import { Encoder } from './encoder.ts';
import { THIN_CATEGORY } from './encoding.ts';
import { decileOf, LEVEL_COUNT } from './levels.ts';
import { type Model, rankerOf } from './model.ts';
import { type Ranker, Standings } from './ranking.ts';

/** A row's flags are a set of these, one bit each. */
export const FLAGS = ['floored', 'extrapolated', 'thin_category'] as const;
export type Flag = (typeof FLAGS)[number];
const [FLOORED, EXTRAPOLATED, THIN] = [1, 2, 4];

export const flagsIn = (bits: number): Flag[] => FLAGS.filter((_, k) => bits & (1 << k));

export interface Assessment {
  readonly standings: Standings;
  readonly flags: Int32Array;
  /** A 90% interval for each score, where the model has its evidence. */
  readonly interval?: { readonly low: Int32Array; readonly high: Int32Array };
}

const Z_SQUARED = 1.6448536269514722 ** 2;

/** Gives accepted rows all that a model has to say of each. */
export class Assessor {
  readonly model: Model;
  readonly encoder: Encoder;
  readonly ranker: Ranker;
  private readonly thinKeys: ReadonlySet<string>[];
  private readonly relations: Mixer;
  private readonly leverage?: Mixer;
  private readonly mixed: Float64Array;

  constructor(model: Model) {
    this.model = model;
    this.encoder = new Encoder(model.encoding);
    this.ranker = rankerOf(model);
    this.thinKeys = model.encoding.variables.map(
      (variable) =>
        new Set(
          variable.kind === 'category'
            ? variable.categories.filter(({ rows }) => rows < THIN_CATEGORY).map(({ key }) => key)
            : [],
        ),
    );
    this.relations = mixerOf(
      model.dropped.map(({ relation }) => relation),
      model.centre,
    );
    this.leverage = model.leverage && mixerOf(model.leverage.mixtures, model.centre);
    this.mixed = new Float64Array(this.encoder.columns);
  }

  /** `cells` are in the order of `requestsOf`. `kept` are the percentiles whose quantiles are wanted. */
  assess(cells: readonly Cells[], kept: readonly number[], weights?: Float64Array): Assessment {
    const rows = lengthOf(cells[0]);
    const interval = this.leverage && { low: new Int32Array(rows), high: new Int32Array(rows) };
    const assessment = { standings: new Standings(rows, kept), flags: this.flagsOf(cells), interval };
    for (const piece of this.encoder.pieces(cells, weights)) {
      this.ranker.rank(piece, assessment.standings, piece.first);
      if (this.model.dropped.length > 0) this.flagBrokenRelations(piece, assessment.flags, piece.first);
      this.bound(piece, assessment, piece.first);
    }
    return assessment;
  }

  private flagsOf(cells: readonly Cells[]): Int32Array {
    const { response, variables } = this.model.encoding;
    const flags = new Int32Array(lengthOf(cells[0]));
    flagOutside(flags, valuesOf(cells[0]), response.floor ?? -Infinity, Infinity, FLOORED);
    variables.forEach((variable, k) => {
      if (variable.kind === 'number')
        flagOutside(flags, valuesOf(cells[k + 1]), variable.min, variable.max, EXTRAPOLATED);
      else if (this.thinKeys[k].size > 0) {
        const { codes, keys } = labelsOf(cells[k + 1]);
        const bits = keys.map((key) => (this.thinKeys[k].has(key) ? THIN : 0));
        for (let i = 0; i < flags.length; i++) flags[i] |= bits[codes[i]];
      }
    });
    return flags;
  }

  /** Such a row is unlike any in training, as with two categories that never came together. */
  private flagBrokenRelations({ x, y, columns }: Design, flags: Int32Array, first: number): void {
    const { dropped } = this.model;
    for (let i = 0; i < y.length; i++) {
      this.relations(x, i * columns, this.mixed, 0);
      for (let k = 0; k < dropped.length; k++)
        if (Math.abs(this.mixed[k]) > dropped[k].tolerance) flags[first + i] |= EXTRAPOLATED;
    }
  }

  /** Wilson's interval for a share among `1 / leverage` peers, widened by the interpolation error. */
  private bound({ x, y, columns }: Design, { standings, flags, interval }: Assessment, first: number): void {
    const { leverage, mixed, model } = this;
    if (!leverage || !interval) return;
    const size = columns - model.dropped.length;
    const { mseByDecile } = model.interpolation;
    for (let i = 0, row = first; i < y.length; i++, row++) {
      leverage(x, i * columns, mixed, 0);
      let spread = 0;
      for (let k = 0; k < size; k++) spread += Z_SQUARED * mixed[k] * mixed[k];
      const score = standings.score[row];
      const interpolation = Z_SQUARED * mseByDecile[decileOf(score)];
      const centre = (score + 50 * spread) / (1 + spread);
      const reach =
        Math.sqrt(spread * (score * (100 - score) + 2500 * spread) + (1 + spread) * interpolation) / (1 + spread);
      const hasPeers = !(flags[row] & THIN) && reach < Infinity;
      interval.low[row] = hasPeers ? Math.max(Math.floor(centre - reach + 0.5), 1) : 1;
      interval.high[row] = hasPeers ? Math.min(Math.floor(centre + reach + 0.5), LEVEL_COUNT) : LEVEL_COUNT;
    }
  }
}

function flagOutside(flags: Int32Array, values: Float64Array, min: number, max: number, flag: number): void {
  for (let i = 0; i < flags.length; i++) if (values[i] < min || values[i] > max) flags[i] |= flag;
}
