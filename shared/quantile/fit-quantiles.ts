import { InputError } from '../errors.ts';
import { placesOutside } from '../numeric/column-sweeps.ts';
import { type FactorDesign, withWideFactor } from './factor.ts';
import { coefficientsOf, frameOf, rowsIn, tiltOf } from './frame.ts';
import { Sweep } from './sweep.ts';
import { type Design, LARGEST_VALUE } from './whitening.ts';

export interface QuantileFit {
  /** One vector for each level, in the order asked. */
  readonly coefficients: Float64Array[];
}

/**
 * Exact linear quantile regressions, on one thread. x is row-major, `y.length` by `columns`, any intercept being one
 * of them. A column that earlier ones determine gets the coefficient 0.
 */
export function fitQuantiles(data: Design, levels: readonly number[]): QuantileFit {
  checkArguments(data, levels);
  const design = withWideFactor(data);
  checkValues(design);
  const frame = frameOf(design, design.split?.factor);
  if (frame.matrix.length === 0) return { coefficients: levels.map(() => new Float64Array(data.columns)) };
  const rows = rowsIn(frame, design);
  design.split?.release();
  const ascending = [...new Set(levels)].sort((a, b) => a - b);
  const solutions = new Sweep(rows, tiltOf(rows)).solveAll(ascending);
  rows.arena.release();
  const byLevel = new Map(solutions.map(({ vertex }, k) => [ascending[k], vertex]));
  return { coefficients: levels.map((level) => coefficientsOf(frame, byLevel.get(level) ?? [])) };
}

function checkArguments({ x, y, columns }: Design, levels: readonly number[]): void {
  if (!Number.isInteger(columns) || columns < 1)
    throw new InputError(`columns must be a positive integer, not ${columns}.`);
  if (x.length !== y.length * columns) {
    throw new InputError(
      `x has ${x.length} values, but ${y.length} rows of ${columns} columns need ${y.length * columns}.`,
    );
  }
  if (y.length <= columns) throw new InputError(`${y.length} rows are too few for ${columns} coefficients.`);
  for (const level of levels) {
    if (!(level > 0 && level < 1))
      throw new InputError(`Levels must lie strictly between 0 and 1, and ${level} does not.`);
  }
}

function checkValues({ x, y, weights, split }: FactorDesign): void {
  // A factor's values are all 0 or 1, so the whole of x is read again only to say where a fault is.
  if (!split || faultsIn(split.x).length > 0) checkFinite('x', x);
  checkFinite('y', y);
  if (weights && (weights.length !== y.length || !weights.every((weight) => weight > 0 && weight < Infinity))) {
    throw new InputError('weights must hold one positive, finite number for each row.');
  }
}

const faultsIn = (values: Float64Array): number[] => placesOutside(values, -LARGEST_VALUE, LARGEST_VALUE);

function checkFinite(name: string, values: Float64Array): void {
  const [i] = faultsIn(values);
  if (i === undefined) return;
  throw new InputError(`${name}[${i}] is ${values[i]}; values must be finite and at most ${LARGEST_VALUE} in size.`);
}
