import { Arena } from '../numeric/arena.ts';
import type { Span } from '../numeric/matrix.ts';
import { median, Ranked } from '../numeric/order-statistics.ts';
import { LONG_SPAN_VALUES, RowProjector } from '../numeric/row-projector.ts';
import { dot, norm, sum } from '../numeric/vectors.ts';
import { type FactorDesign, usingSplit } from './factor.ts';
import { factorWhiteningOf, type WhitenedFactor } from './factor-whitening.ts';
import { Rows, rowBytesOf, rowsKernel, type Shape } from './rows.ts';
import { scalesOf, type Whitening, whitened } from './whitening.ts';

/** The coordinates that the solver works in, where no column's units or offset matter. Plain JSON. */
export interface Frame extends Whitening {
  readonly factor?: WhitenedFactor;
  readonly responseCentre: number;
  /** The median of the non-zero absolute deviations from the median; 0 for a constant response. */
  readonly responseScale: number;
  readonly meanWeight: number;
}

const weightedMedian = (values: Float64Array, weights?: Float64Array): number =>
  weights ? new Ranked(values, weights).minimiser(0.5) : median(values);

/** Writes those that are not 0, and returns their number. */
function listDeviations(values: Float64Array, centre: number, out: Float64Array): number {
  let count = 0;
  for (let i = 0; i < values.length; i++) {
    out[count] = Math.abs(values[i] - centre);
    count += +(values[i] !== centre);
  }
  return count;
}

/** `factor` must be one in every design that is put into the frame, and not only in this one. */
export function frameOf(design: FactorDesign, factor?: Span): Frame {
  const { y, weights } = design;
  const whitening = (factor && usingSplit(design, factor, factorWhiteningOf)) ?? whitened(design, scalesOf(design));
  const deviations = y.slice();
  const responseCentre = whitening.intercept ? weightedMedian(deviations, weights) : 0;
  const deviationWeights = weights?.filter((_, i) => y[i] !== responseCentre);
  const count = listDeviations(y, responseCentre, deviations);
  return {
    ...whitening,
    responseCentre,
    responseScale: count === 0 ? 0 : weightedMedian(deviations.subarray(0, count), deviationWeights),
    meanWeight: weights ? sum(weights) / y.length : 1,
  };
}

export const shapeOf = ({ matrix, factor }: Frame): Shape => ({
  columns: matrix.length,
  indicators: factor?.indicators ?? [],
});

/** Puts designs into a frame, one after another. Each one's rows replace the last one's. */
export function rowLoader(frame: Frame, arena = new Arena()): (design: FactorDesign, firstRow?: number) => Rows {
  const { factor } = frame;
  const centre = factor ? factor.means[0].map(() => 0) : frame.centre;
  const projector = new RowProjector((factor ?? frame).matrix, centre, arena, LONG_SPAN_VALUES);
  const rows = new Rows(arena, shapeOf(frame));
  const scale = frame.responseScale || 1;

  const { describe } = rowsKernel(arena);

  function project(x: Float64Array, firstRow: number): void {
    for (const span of projector.spans(rows.count)) {
      projector.project(x, span, rows.x.rowAt(span.first));
      rows.x.squaredLengths(span, rows.fitted);
      describe(rows.pointer, span.first, span.count, frame.responseCentre, scale, frame.meanWeight, firstRow);
    }
  }

  return (design, firstRow = 0) => {
    rows.clear();
    rows.reserve(design.y.length);
    rows.count = design.y.length;
    rows.below.values.fill(0, 0, rows.count);
    rows.y.values.set(design.y);
    if (design.weights) rows.weight.values.set(design.weights);
    else rows.weight.values.fill(frame.meanWeight, 0, rows.count);
    if (!factor) project(design.x, firstRow);
    else
      usingSplit(design, factor, (split) => {
        rows.category.values.set(split.lookUp(factor.places));
        project(split.centred(factor.means).x, firstRow);
      });
    return rows;
  };
}

/** The arena has room for the rows' bands too: growing one is slow, and what is not touched costs nothing. It is borrowed. */
export const rowsIn = (frame: Frame, design: FactorDesign): Rows =>
  rowLoader(frame, Arena.borrow(3 * design.y.length * rowBytesOf(shapeOf(frame))))(design);

/**
 * A direction in which to tilt the loss very slightly, so that of several optima the same one is always chosen. It is
 * made of the rows themselves, and so depends on neither their order, nor the columns' order or units.
 */
export function tiltOf(rows: Rows): Float64Array {
  rows.sum.clear();
  for (const chunk of rows.chunks()) {
    rowsKernel(rows.arena).waves(rows.pointer, chunk.first, chunk.count);
    rows.addToSum(chunk, rows.fitted);
  }
  const tilt = rows.sum.value();
  const factor = Math.sqrt(rows.columns) / (norm(tilt) || 1);
  return tilt.map((value) => value * factor);
}

/** A whitened plane's coefficients in the design's own units. A redundant column gets 0. */
export function coefficientsOf(frame: Frame, plane: ArrayLike<number>): Float64Array {
  const coefficients = new Float64Array(frame.centre.length);
  frame.matrix.forEach((row, k) => {
    for (let j = 0; j < row.length; j++) coefficients[j] += row[j] * plane[k] * (frame.responseScale || 1);
  });
  const { intercept } = frame;
  if (intercept)
    coefficients[intercept.column] += (frame.responseCentre - dot(coefficients, frame.centre)) / intercept.value;
  return coefficients;
}
