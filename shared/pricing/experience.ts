import { LEVEL_COUNT } from '../config/levels.ts';
import { plusScaled, sum } from '../numeric/vectors.ts';
import { type Book, FOLDS, isTested } from './book.ts';

/** Sums at each score from 1 to 99. They are all that a Poisson fit on the score needs to know of the rows. */
export interface Experience {
  readonly claims: Float64Array;
  readonly expected: Float64Array;
}

/** The tested rows' claims, with the tariff scaled so that it expects as many in all. */
export interface BookExperience extends Experience {
  readonly folds: readonly Experience[];
  /** What the tariff was multiplied by. */
  readonly level: number;
  readonly drivers: number;
}

const blank = (): Experience => ({ claims: new Float64Array(LEVEL_COUNT), expected: new Float64Array(LEVEL_COUNT) });

export function pooled(parts: readonly Experience[]): Experience {
  return parts.reduce(
    (a, b) => ({ claims: plusScaled(a.claims, 1, b.claims), expected: plusScaled(a.expected, 1, b.expected) }),
    blank(),
  );
}

/** The sum over some scores, ends included. */
export const sumOver = (byScore: Float64Array, { from, to }: { from: number; to: number }): number =>
  sum(byScore.subarray(from - 1, to));

export function experienceOf(book: Book, claims: Float64Array): BookExperience {
  const { scores, tariff } = book;
  const unscaled = Array.from({ length: FOLDS }, blank);
  const isSeen = new Uint8Array(driverCount(book));
  for (let row = 0; row < scores.length; row++) {
    if (!isTested(book, row)) continue;
    const fold = unscaled[book.folds[row]];
    fold.claims[scores[row] - 1] += claims[row];
    fold.expected[scores[row] - 1] += tariff[row];
    isSeen[book.drivers[row]] = 1;
  }
  const all = pooled(unscaled);
  const level = sum(all.claims) / sum(all.expected) || 0;
  const folds = unscaled.map((fold) => ({ ...fold, expected: fold.expected.map((value) => level * value) }));
  return { ...pooled(folds), folds, level, drivers: sum(isSeen) };
}

function driverCount({ drivers }: Book): number {
  let last = 0;
  for (let row = 0; row < drivers.length; row++) last = Math.max(last, drivers[row]);
  return last + 1;
}

/**
 * How many times more drivers' claims vary about a fit than Poisson counts would, and at least 1. A driver's rows are
 * added up first, so that repeating a row is no further evidence. `rates` turn the tariff into the fit at each score.
 */
export function dispersionOf(book: Book, claims: Float64Array, rates: Float64Array): number {
  const residuals = new Float64Array(driverCount(book));
  let fitted = 0;
  for (let row = 0; row < claims.length; row++) {
    if (!isTested(book, row)) continue;
    const mean = book.tariff[row] * rates[book.scores[row] - 1];
    residuals[book.drivers[row]] += claims[row] - mean;
    fitted += mean;
  }
  let squares = 0;
  for (let driver = 0; driver < residuals.length; driver++) squares += residuals[driver] ** 2;
  return Math.max(squares / fitted || 1, 1);
}
