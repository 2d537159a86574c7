import { unitHash } from '../numeric/hash.ts';
import { mixerOf } from '../numeric/mixer.ts';
import { median, Ranked } from '../numeric/order-statistics.ts';
import { dot, norm, sum, VectorSum } from '../numeric/vectors.ts';
import { Rows } from './rows.ts';
import { type Design, interceptOf, type Whitening, whiteningOf } from './whitening.ts';

/** The coordinates that the solver works in, where no column's units or offset matter. Plain JSON. */
export interface Frame extends Whitening {
  /** The intercept's column and value, if there is one. */
  readonly intercept?: { readonly column: number; readonly value: number };
  readonly responseCentre: number;
  /** The median of the non-zero absolute deviations from the median; 0 for a constant response. */
  readonly responseScale: number;
  readonly meanWeight: number;
}

const weightedMedian = (values: Float64Array, weights?: Float64Array): number =>
  weights ? new Ranked(values, weights).minimiser(0.5) : median(values);

export function frameOf(design: Design): Frame {
  const { x, y, weights } = design;
  const column = interceptOf(design);
  const responseCentre = column < 0 ? 0 : weightedMedian(y.slice(), weights);
  const deviations = new Float64Array(y.length);
  const deviationWeights = weights?.filter((_, i) => y[i] !== responseCentre);
  let count = 0;
  for (let i = 0; i < y.length; i++) if (y[i] !== responseCentre) deviations[count++] = Math.abs(y[i] - responseCentre);
  return {
    ...whiteningOf(design, column),
    intercept: column < 0 ? undefined : { column, value: x[column] },
    responseCentre,
    responseScale: count === 0 ? 0 : weightedMedian(deviations.subarray(0, count), deviationWeights),
    meanWeight: weights ? sum(weights) / y.length : 1,
  };
}

/** `firstRow` numbers the rows, so that each has its own jitter and has it on every pass. */
export function rowsIn(frame: Frame, { x, y, columns, weights }: Design, firstRow = 0): Rows {
  const size = frame.mixtures.length;
  const rows = new Rows(size, y.length);
  const mixer = mixerOf(frame.mixtures, frame.centre);
  const scale = frame.responseScale || 1;
  const whitened = rows.x;
  for (let i = 0; i < y.length; i++) {
    const row = rows.count;
    mixer(x, i * columns, whitened, row * size);
    let squares = 0;
    for (let at = row * size; at < (row + 1) * size; at++) squares += whitened[at] * whitened[at];
    // A row of zeros has the same loss under every plane.
    if (squares === 0) continue;
    const length = Math.sqrt(squares);
    const response = (y[i] - frame.responseCentre) / scale;
    rows.y[row] = response;
    rows.weight[row] = weights ? weights[i] / frame.meanWeight : 1;
    rows.inverseNorm[row] = 1 / length;
    rows.jitter[row] = (length + Math.abs(response)) * (unitHash(firstRow + i) - 0.5);
    rows.count++;
  }
  return rows;
}

/**
 * A direction in which to tilt the loss very slightly, so that of several optima the same one is always chosen. It is
 * made of the rows themselves, and so depends on neither their order, nor the columns' order or units.
 */
export function tiltOf(rows: Rows): Float64Array {
  const total = new VectorSum(rows.columns);
  for (let i = 0; i < rows.count; i++) {
    const phase = 5.87 * rows.y[i] + 1.73 / rows.inverseNorm[i];
    const offset = phase - Math.floor(phase) - 0.5;
    // A smooth wave, cheaper than a sine.
    total.add(rows.x, i * rows.columns, rows.weight[i] * offset * (0.25 - offset * offset));
  }
  const tilt = total.value();
  const factor = Math.sqrt(rows.columns) / (norm(tilt) || 1);
  return tilt.map((value) => value * factor);
}

/** A whitened plane's coefficients in the design's own units. A redundant column gets 0. */
export function coefficientsOf(frame: Frame, plane: ArrayLike<number>): Float64Array {
  const coefficients = new Float64Array(frame.centre.length);
  frame.mixtures.forEach((mixture, k) => {
    for (let j = 0; j < mixture.length; j++) coefficients[j] += mixture[j] * plane[k] * (frame.responseScale || 1);
  });
  const { intercept } = frame;
  if (intercept)
    coefficients[intercept.column] += (frame.responseCentre - dot(coefficients, frame.centre)) / intercept.value;
  return coefficients;
}
