import { mapped, TRANSFORMS, type TransformName } from '../../config/transforms.ts';
import { takeCodes } from '../../numeric/row-lists.ts';
import { plusScaled, present } from '../../numeric/vectors.ts';
import type { Design } from '../../quantile/whitening.ts';
import { CountLaw } from '../first-stage/count-law.ts';
import { MassLaw } from '../first-stage/mass-law.ts';
import type { PeerLaw } from '../first-stage/peer-law.ts';
import { addShifts, type TermRows, termSums } from '../first-stage/predictors.ts';
import { BENDS, type Predictor, predictorsOf } from '../first-stage/stage.ts';
import { type Cells, labelsOf, valuesOf } from './cells.ts';
import {
  type CategoryVariable,
  type EncodedVariable,
  type Encoding,
  layoutOf,
  offsetVariables,
  type TermLayout,
} from './encoding.ts';
import { type Observations, sliceObservations } from './observations.ts';
import { naturalSpline } from './spline.ts';
import { type Encoded, fillColumn, fillOnes, fillTerm } from './term-columns.ts';

/** A piece of a design of about this many values stays in the processor's cache. */
const PIECE_VALUES = 24_576;

export function transformed(values: Float64Array, transform: TransformName, floor = -Infinity): Float64Array {
  if (transform === 'identity') return values;
  return mapped(values, TRANSFORMS[transform].apply, floor);
}

/** Rows ready to be scored. With a first stage, `y` is the response as it was given. */
export interface EncodedRows extends Design, TermRows {
  /** Offsets and shifts, which are added to the anchors' quantiles. Without a first stage, `y` has had them taken off. */
  readonly offsets?: Float64Array;
  readonly law?: PeerLaw;
}

/** A first stage's predictors for some rows, by their names. */
type Predicted = Record<string, Float64Array>;

/** How far each row has moved its own shifts. */
type Pulls = (rows: EncodedRows) => Float64Array;

/** Turns accepted rows into designs. */
export class Encoder {
  readonly encoding: Encoding;
  readonly columns: number;
  readonly terms: readonly TermLayout[];
  /** The intercept's and the terms'. Any others are bends. */
  readonly termColumns: number;
  private readonly coders: readonly Coder[];
  private readonly offsetPlaces: readonly number[];
  private readonly predictors: readonly {
    name: string;
    predictor: Predictor;
    bends?: ReturnType<typeof naturalSpline>;
  }[];

  private readonly pullsOf?: Pulls;

  /** `pullsOf` is for training rows alone. */
  constructor(encoding: Encoding, pullsOf?: Pulls) {
    this.pullsOf = pullsOf;
    const layout = layoutOf(encoding);
    this.encoding = encoding;
    this.columns = layout.columns;
    this.terms = layout.terms;
    this.termColumns = layout.termColumns;
    this.coders = encoding.variables.map(coderOf);
    this.offsetPlaces = offsetVariables(encoding);
    this.predictors = predictorsOf(encoding.stage).map(({ knots, ...rest }) => ({
      ...rest,
      bends: knots.length > 0 ? naturalSpline(knots) : undefined,
    }));
  }

  /** `x` is where the covariates go, and must be all zeros. */
  design(
    { response, covariates, weights }: Observations,
    x = new Float64Array(response.length * this.columns),
  ): EncodedRows {
    const { columns, terms, encoding } = this;
    const rows = response.length;
    const categories: Record<number, Int32Array> = {};
    const encoded = this.coders.map((coder, k) => coder(covariates[k], categories));
    fillOnes(x, columns);
    for (let k = 0; k < terms.length; k++) fillTerm(x, columns, terms[k], encoded);
    const termRows = { x, columns, rows, categories };
    const offsets = this.offsetsOf(termRows, encoded);
    const given = encoding.stage
      ? response
      : transformed(response, encoding.response.transform, encoding.response.floor);
    const predicted = encoding.stage && this.predict(termRows);
    const design = this.placed(termRows, given, weights, offsets, predicted);
    const pulls = this.pullsOf?.(design);
    if (!pulls) return design;
    if (predicted?.mean)
      return this.placed(termRows, given, weights, offsets, { mean: plusScaled(predicted.mean, -1, pulls) });
    return this.placed(termRows, given, weights, offsets && plusScaled(offsets, -1, pulls), predicted);
  }

  private placed(
    { x, columns, rows, categories }: TermRows,
    response: Float64Array,
    weights?: Float64Array,
    offsets?: Float64Array,
    predicted?: Predicted,
  ): EncodedRows {
    const {
      stage,
      response: { least },
    } = this.encoding;
    const y = offsets && !stage ? plusScaled(response, -1, offsets) : response;
    const law =
      stage &&
      predicted &&
      (stage.kind === 'count'
        ? new CountLaw(stage, predicted.mean)
        : new MassLaw(stage, { ...predicted, offsets }, least));
    return { x, y, columns, weights, rows, categories, offsets, law };
  }

  /** What the anchors are fitted to, which a first stage puts on its own scale, and which may have fewer rows. */
  anchorDesign(observations: Observations, x?: Float64Array<ArrayBuffer>): Design {
    const design = this.design(observations, x);
    if (!design.law) return design;
    return stagedDesign(design, observations.staged ?? stagedResponses(design.y, design.law, observations.draws));
  }

  /** The same design, a run of rows at a time. Each piece takes the place of the one before. */
  *pieces(observations: Observations): Generator<EncodedRows & { first: number }> {
    for (const { first, piece, x } of this.cut(observations)) yield { ...this.design(piece, x), first };
  }

  *anchorPieces(observations: Observations): Generator<Design> {
    for (const { piece, x } of this.cut(observations)) {
      const design = this.anchorDesign(piece, x);
      if (design.y.length > 0) yield design;
    }
  }

  private *cut(
    observations: Observations,
  ): Generator<{ first: number; piece: Observations; x: Float64Array<ArrayBuffer> }> {
    const rows = observations.response.length;
    const step = Math.min(1024 * Math.ceil(PIECE_VALUES / this.columns / 1024), rows);
    const room = new Float64Array(step * this.columns);
    for (let first = 0; first < rows; first += step) {
      const end = Math.min(first + step, rows);
      const x = room.subarray(0, (end - first) * this.columns).fill(0);
      yield { first, piece: sliceObservations(observations, first, end), x };
    }
  }

  private offsetsOf(rows: TermRows, encoded: readonly Encoded[]): Float64Array | undefined {
    const { shifts = [] } = this.encoding;
    if (shifts.length + this.offsetPlaces.length === 0) return undefined;
    const shifted = addShifts(new Float64Array(rows.rows), rows, shifts);
    return this.offsetPlaces.reduce((sums, k) => plusScaled(sums, 1, (encoded[k] as Float64Array[])[0]), shifted);
  }

  /** Also fills in the bends. They leave out the shifts, which hold some of each row's own noise. */
  private predict(rows: TermRows): Predicted {
    const predicted: Predicted = {};
    let column = this.termColumns;
    for (const { name, predictor, bends } of this.predictors) {
      const sums = termSums(rows, predictor.coefficients);
      // With the terms, which give the straight line, all but one of the spline's columns span it.
      for (const values of bends?.(sums).slice(0, BENDS) ?? []) fillColumn(rows.x, rows.columns, column++, values);
      predicted[name] = addShifts(sums, rows, predictor.shifts);
    }
    return predicted;
  }
}

function stagedResponses(responses: Float64Array, law: PeerLaw, draws?: Uint16Array): Float64Array {
  const y = new Float64Array(responses.length);
  for (let row = 0; row < y.length; row++)
    y[row] = law.fitted(row, responses[row], draws ? (draws[row] + 0.5) / 2 ** 16 : 0.5);
  return y;
}

/** Moves the rows that are fitted to the front of `x`. */
function stagedDesign({ x, columns, weights }: Design, y: Float64Array): Design {
  return { x: keptRows(x, columns, y), y: present(y), columns, weights: weights && keptRows(weights.slice(), 1, y) };
}

/** Moves the rows whose `y` is not NaN to the front, and returns those. */
function keptRows(matrix: Float64Array, width: number, y: Float64Array): Float64Array {
  let end = 0;
  for (let row = 0; row < y.length; row++) {
    if (Number.isNaN(y[row])) continue;
    if (end < row * width) for (let j = 0; j < width; j++) matrix[end + j] = matrix[row * width + j];
    end += width;
  }
  return matrix.subarray(0, end);
}

/** A variable with shifts also leaves each row's own category in `categories`. */
type Coder = (cells: Cells, categories: Record<number, Int32Array>) => Encoded;

function coderOf(variable: EncodedVariable, place: number): Coder {
  if (variable.kind === 'number') {
    const basis = variable.knots ? naturalSpline(variable.knots) : (values: Float64Array) => [values];
    return (cells) => basis(transformed(valuesOf(cells), variable.transform));
  }
  const indicesOf = categoryFinder(variable);
  const { coded } = variable;
  if (!coded) return indicesOf;
  const columnOf = Int32Array.from(variable.categories, (_, index) => Math.max(coded.indexOf(index), 0));
  return (cells, categories) => {
    categories[place] = indicesOf(cells);
    return takeCodes(columnOf, categories[place], 0);
  };
}

/** Gives each row's index among a variable's categories, or -1. */
export function categoryFinder({ categories }: CategoryVariable): (cells: Cells) => Int32Array {
  const indexOf = new Map(categories.map(({ key }, index) => [key, index]));
  let known: { keys: readonly string[]; indices: Int32Array } | undefined;
  return (cells) => {
    const { codes, keys } = labelsOf(cells);
    // Every piece of a block has the same keys, which can be thousands. A single driver's one key changes in place.
    if (known?.keys !== keys || keys.length === 1)
      known = { keys, indices: new Int32Array(keys.map((key) => indexOf.get(key) ?? -1)) };
    return takeCodes(known.indices, codes);
  };
}
