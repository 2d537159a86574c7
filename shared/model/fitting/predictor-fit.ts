import { quantileOfSorted } from '../../numeric/order-statistics.ts';
import { type EncodedRows, Encoder } from '../encoding/encoder.ts';
import { type CategoryVariable, type Encoding, shiftedVariables } from '../encoding/encoding.ts';
import { type Observations, sliceObservations } from '../encoding/observations.ts';
import { predict, termSums } from '../first-stage/predictors.ts';
import type { Predictor } from '../first-stage/stage.ts';
import { CategorySums, type FittedShifts } from './credibility.ts';
import { type Likelihood, Regression, withCredibleShifts } from './regression.ts';

/** The training rows: a sample at hand, and a way to read them all where it is not the whole. */
export interface TrainingRows {
  readonly sample: Observations;
  readonly blocks?: () => AsyncIterable<Observations>;
}

/** What is regressed, from the responses as given or from their encoded `y`. NaN leaves a row out. */
export type Outcome = (responses: Float64Array, encoded: Float64Array) => Float64Array;

const MOST_PASSES = 4;
/** The mean squared change of the shifts, in standard errors, at which another reading of the book is not worth it. */
const SETTLED_SHIFTS = 0.25;
/** With fewer rows, bends would add more noise than they take away bias. */
const BEND_ROWS = 1500;
const KNOT_LEVELS = [0.02, 0.35, 0.65, 0.98];

/** Fits linear predictors on one encoding's terms. */
export class PredictorFitter {
  private readonly encoder: Encoder;
  private readonly training: TrainingRows;
  private readonly rows: EncodedRows;

  constructor(encoding: Encoding, training: TrainingRows) {
    this.encoder = new Encoder(encoding);
    this.training = training;
    this.rows = this.encoder.design(training.sample);
  }

  /** The same on the sample's first rows. Their order is that of their hashes, so they are a sample too. */
  onFirst(rows: number): PredictorFitter {
    const { sample } = this.training;
    return rows < this.rows.rows
      ? new PredictorFitter(this.encoder.encoding, { sample: sliceObservations(sample, 0, rows) })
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
      { ...this.rows, y: outcome(this.training.sample.response, this.rows.y) },
      { coefficients, shifts },
      free,
    );
  }

  /** The coefficients need only the sample, but a thin category's shift needs every row that it has. */
  async onAllRows(fitted: Predictor, outcome: Outcome, likelihood: Likelihood): Promise<Finished> {
    const { blocks } = this.training;
    let predictor = fitted;
    for (let pass = 0, movement = Infinity; blocks && pass < MOST_PASSES && movement > SETTLED_SHIFTS; pass++) {
      movement = 0;
      for (const [k, { variable, values }] of fitted.shifts.entries()) {
        const sums = new CategorySums(values.length);
        for await (const block of blocks()) {
          for (const piece of this.encoder.pieces(block)) {
            const y = outcome(block.response.subarray(piece.first, piece.first + piece.rows), piece.y);
            sums.add(piece.categories[variable], likelihood.derivatives(y, predict(piece, predictor)), piece.weights);
          }
        }
        const next = withCredibleShifts(predictor, k, sums, likelihood);
        [predictor, movement] = [next.predictor, Math.max(movement, next.movement)];
      }
    }
    return finished(predictor.coefficients, predictor.shifts);
  }

  /** Knots for the bends on a predictor, among the rows that the anchors are fitted to. None if those are too few or too alike. */
  knotsOn({ coefficients }: Predictor, fitted: Outcome): number[] {
    const y = fitted(this.training.sample.response, this.rows.y);
    const sorted = termSums(this.rows, coefficients)
      .filter((_, i) => !Number.isNaN(y[i]))
      .sort();
    const knots = KNOT_LEVELS.map((level) => quantileOfSorted(sorted, level));
    const areApart = knots.slice(1).every((knot, k) => knot - knots[k] > 1e-3 * Math.max(knots[3] - knots[0], 1));
    return sorted.length >= BEND_ROWS && areApart ? knots : [];
  }
}

/** A predictor as model.json holds it, and what fitting knows besides. */
export interface Finished {
  readonly predictor: Predictor;
  /** For each of its `shifts`. */
  readonly gains: readonly (readonly number[])[];
}

function finished(coefficients: number[], fitted: readonly FittedShifts[]): Finished {
  // Sums over a book differ in their last digits with the order of its rows, and the scores must not.
  const round = (value: number): number => Number(value.toPrecision(6));
  const shifts = fitted.map(({ variable, values, priorRows }) => ({
    variable,
    values: values.map(round),
    priorRows: priorRows && round(priorRows),
  }));
  return { predictor: { coefficients, shifts }, gains: fitted.map(({ gains = [] }) => gains.map(round)) };
}
