import { ascending } from '../../numeric/column-sweeps.ts';
import { quantileOfSorted } from '../../numeric/order-statistics.ts';
import { definedIn, withoutGaps } from '../../table/gaps.ts';
import { type EncodedRows, Encoder } from '../encoding/encoder.ts';
import { type CategoryVariable, type Encoding, shiftedVariables } from '../encoding/encoding.ts';
import { type Observations, sliceObservations } from '../encoding/observations.ts';
import { termSums } from '../first-stage/predictors.ts';
import type { Predictor } from '../first-stage/stage.ts';
import { Regression } from './regression.ts';

/** What is regressed, from the responses as given or from their encoded `y`. NaN leaves a row out. */
export type Outcome = (responses: Float64Array, encoded: Float64Array) => Float64Array;

/** With fewer rows, bends would add more noise than they take away bias. */
const BEND_ROWS = 1500;
const KNOT_LEVELS = [0.02, 0.35, 0.65, 0.98];

/** Fits linear predictors on one encoding's terms, to a sample. */
export class PredictorFitter {
  private readonly encoder: Encoder;
  private readonly sample: Observations;
  private readonly rows: EncodedRows;

  constructor(encoding: Encoding, sample: Observations) {
    this.encoder = new Encoder(encoding);
    this.sample = sample;
    this.rows = this.encoder.design(sample);
  }

  /** The same on the sample's first rows. Their order is that of their hashes, so they are a sample too. */
  onFirst(rows: number): PredictorFitter {
    return rows < this.rows.rows
      ? new PredictorFitter(this.encoder.encoding, sliceObservations(this.sample, 0, rows))
      : this;
  }

  /** A regression on the sample that has yet to take a step. With `holdsOffsets`, an offset's coefficient stays 1. */
  start(outcome: Outcome, intercept: number, holdsOffsets = false): Regression {
    const { encoding, terms, columns } = this.encoder;
    const shifted = shiftedVariables(encoding);
    const coefficients = Array<number>(columns).fill(0);
    const free = [0];
    for (const { start, width, parts } of terms) {
      const variable = encoding.variables[parts[0].variable];
      if (holdsOffsets && variable.kind === 'number' && variable.offset) {
        coefficients[start] = 1;
        coefficients[0] -= variable.mean ?? 0;
      }
      // A large category's own column would only vie with its shift.
      else if (parts.length > 1 || !shifted.includes(parts[0].variable))
        for (let j = 0; j < width; j++) free.push(start + j);
    }
    coefficients[0] += intercept;
    const shifts = shifted.map((variable) => ({
      variable,
      values: (encoding.variables[variable] as CategoryVariable).categories.map(() => 0),
    }));
    return new Regression(
      { ...this.rows, y: outcome(this.sample.response, this.rows.y) },
      { coefficients, shifts },
      free,
    );
  }

  /** Knots for the bends on a predictor, among the rows that the anchors are fitted to. None if those are too few or too alike. */
  knotsOn({ coefficients }: Predictor, fitted: Outcome): number[] {
    const y = fitted(this.sample.response, this.rows.y);
    const sorted = ascending(withoutGaps(termSums(this.rows, coefficients), definedIn(y)));
    const knots = KNOT_LEVELS.map((level) => quantileOfSorted(sorted, level));
    const areApart = knots.slice(1).every((knot, k) => knot - knots[k] > 1e-3 * Math.max(knots[3] - knots[0], 1));
    return sorted.length >= BEND_ROWS && areApart ? knots : [];
  }
}
