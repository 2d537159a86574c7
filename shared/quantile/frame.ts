import { Arena } from '../numeric/arena.ts';
import { unitHash } from '../numeric/hash.ts';
import type { Span } from '../numeric/matrix.ts';
import { Mixer } from '../numeric/mixer.ts';
import { median, Ranked } from '../numeric/order-statistics.ts';
import { dot, norm, sum } from '../numeric/vectors.ts';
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

/** A row shorter than this, as one of zeros is, counts as this long. */
const SHORTEST = 1e-30;

/** Puts designs into a frame, one after another. The rows of each take the place of the last one's. */
export function rowLoader(frame: Frame, arena = new Arena()): (design: Design, firstRow?: number) => Rows {
  const mixer = new Mixer(frame.mixtures, frame.centre, arena);
  const rows = new Rows(arena, frame.mixtures.length);
  const scale = frame.responseScale || 1;

  /** `seed` numbers the rows, so that each has its own jitter and has it on every pass. */
  function describe({ y: responses, weights }: Design, { first, count }: Span, seed: number): void {
    const squares = rows.x.squaredLengths({ first, count }, rows.scratch[0]);
    const [y, weight, inverseNorm, jitter] = [
      rows.y.values,
      rows.weight.values,
      rows.inverseNorm.values,
      rows.jitter.values,
    ];
    for (let k = 0, i = first; k < count; k++, i++) {
      const length = Math.sqrt(squares[k]) + SHORTEST;
      y[i] = (responses[i] - frame.responseCentre) / scale;
      weight[i] = weights ? weights[i] / frame.meanWeight : 1;
      inverseNorm[i] = 1 / length;
      jitter[i] = (length + Math.abs(y[i])) * (unitHash(seed + i) - 0.5);
    }
  }

  return (design, firstRow = 0) => {
    rows.clear();
    rows.reserve(design.y.length);
    rows.count = design.y.length;
    rows.below.values.fill(0, 0, rows.count);
    for (const span of mixer.spans(rows.count)) {
      mixer.mix(design.x, span, rows.x.rowAt(span.first));
      describe(design, span, firstRow);
    }
    return rows;
  };
}

export const rowsIn = (frame: Frame, design: Design): Rows => rowLoader(frame)(design);

/**
 * A direction in which to tilt the loss very slightly, so that of several optima the same one is always chosen. It is
 * made of the rows themselves, and so depends on neither their order, nor the columns' order or units.
 */
export function tiltOf(rows: Rows): Float64Array {
  const [y, weight, inverseNorm, waves] = [
    rows.y.values,
    rows.weight.values,
    rows.inverseNorm.values,
    rows.scratch[0].values,
  ];
  rows.sum.clear();
  for (const chunk of rows.chunks()) {
    for (let k = 0, i = chunk.first; k < chunk.count; k++, i++) {
      const phase = 5.87 * y[i] + 1.73 / inverseNorm[i];
      const offset = phase - Math.floor(phase) - 0.5;
      // A smooth wave, cheaper than a sine.
      waves[k] = weight[i] * offset * (0.25 - offset * offset);
    }
    rows.sum.add(rows.x, chunk, rows.scratch[0].pointer);
  }
  const tilt = rows.sum.value();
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
