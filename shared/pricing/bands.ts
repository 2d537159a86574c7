import { LEVEL_COUNT } from '../config/levels.ts';
import { Z_90 } from '../numeric/normal.ts';
import { sum } from '../numeric/vectors.ts';
import type { Book } from './book.ts';
import { type Experience, sumOver } from './experience.ts';
import type { DerivedRange, RatedRange, ScoreRange } from './relativities.ts';

export interface ClaimFigures {
  readonly claims: number;
  /** By the tariff, scaled to the book's claims. */
  readonly expected: number;
  /** Actual over expected, and its 90% interval. */
  readonly ratio: number;
  readonly ratioLow: number;
  readonly ratioHigh: number;
}

export interface LossFigures {
  readonly claimAmount: number;
  /** Before and after the relativity. Without premiums, the book's own loss ratio counts as 1. */
  readonly lossRatio: number;
  readonly lossRatioAfter: number;
}

/** A row of bands.csv. An approved table has no claims to show. */
export interface Band extends RatedRange, Partial<Omit<DerivedRange, keyof RatedRange> & ClaimFigures & LossFigures> {
  /** Rows of the policy table. */
  readonly drivers: number;
}

/** Sums at each score from 1 to 99, over the rows that have one. A NaN adds nothing. */
export function sumByScore({ scores }: Book, valueAt: (row: number) => number): Float64Array {
  const sums = new Float64Array(LEVEL_COUNT);
  for (let row = 0; row < scores.length; row++) if (scores[row] > 0) sums[scores[row] - 1] += valueAt(row) || 0;
  return sums;
}

/** The total of claims is fixed, so the interval is Wilson's for the band's share of them. */
export function claimFigures(experience: Experience, range: ScoreRange, dispersion: number): ClaimFigures {
  const [claims, expected] = [sumOver(experience.claims, range), sumOver(experience.expected, range)];
  const total = sum(experience.claims);
  const [share, spread] = [claims / total, (Z_90 ** 2 * dispersion) / total];
  const reach = Math.sqrt(spread * share * (1 - share) + spread ** 2 / 4);
  const [ratioLow, ratioHigh] = [-reach, reach].map(
    (side) => (Math.max(share + spread / 2 + side, 0) / (1 + spread)) * (total / expected),
  );
  return { claims, expected, ratio: claims / expected, ratioLow, ratioHigh };
}

/** Over the scored rows that have both an amount and a premium, for which the tariff may stand in. */
export function lossFigures(book: Book, amounts: Float64Array, ranges: readonly RatedRange[]): LossFigures[] {
  const premiums = book.premiums ?? book.tariff;
  const isKnown = (row: number): boolean => premiums[row] > 0 && !Number.isNaN(amounts[row]);
  const [paid, earned] = [amounts, premiums].map((values) =>
    sumByScore(book, (row) => (isKnown(row) ? values[row] : 0)),
  );
  const unit = book.premiums ? 1 : sum(paid) / sum(earned);
  return ranges.map((range) => {
    const lossRatio = sumOver(paid, range) / (unit * sumOver(earned, range));
    return { claimAmount: sumOver(paid, range), lossRatio, lossRatioAfter: lossRatio / range.relativity };
  });
}
