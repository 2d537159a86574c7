import { Z_90 } from '../numeric/normal.ts';
import { type Band, claimFigures, lossFigures, sumByScore } from './bands.ts';
import type { Book } from './book.ts';
import { dispersionOf, experienceOf, sumOver } from './experience.ts';
import { type GroupImpacts, groupImpacts, type Impact, wholeImpact } from './impact.ts';
import { heldOutGain, type Lift, liftCurve, liftOf } from './lift.ts';
import { deriveRelativities, type Limits, type RatedRange, relativitiesByScore } from './relativities.ts';
import { fitTrend } from './trend.ts';

/** What the claims say of the score. */
export interface ClaimEvidence {
  readonly lift: Lift;
  /** The Poisson regression on all the tested drivers. Its interval is a 90% one for the slope. */
  readonly fit: {
    readonly drivers: number;
    /** Claims over the tariff's total, by which the tariff is scaled. */
    readonly level: number;
    readonly intercept: number;
    readonly slope: number;
    readonly lower: number;
    readonly upper: number;
    /** The slope's, widened by the root of `dispersion`. */
    readonly standardError: number;
    readonly dispersion: number;
  };
  /** The held-out gain in deviance of the banded, capped table itself. */
  readonly tableGain: number;
  readonly curve: readonly { readonly expected: number; readonly actual: number }[];
  readonly limits: Limits;
}

/** A table, and what it does to a book. */
export interface Table {
  readonly bands: readonly Band[];
  /** The tariff's total after the table, over that before. */
  readonly balance: number;
  readonly impact: Impact;
  readonly groups: readonly GroupImpacts[];
}

const tariffByScore = (book: Book): Float64Array => sumByScore(book, (row) => Math.max(book.tariff[row], 0));

/** One for each row. A driver with no score has 1. */
function relativitiesOf({ scores }: Book, ranges: readonly RatedRange[]): Float64Array {
  const byScore = [1, ...relativitiesByScore(ranges)];
  const relativities = new Float64Array(scores.length);
  for (let row = 0; row < scores.length; row++) relativities[row] = byScore[scores[row]];
  return relativities;
}

/** `level` turns the tariff into expected claims, where the book has claims. */
export function applyTable(book: Book, ranges: readonly RatedRange[], level = 1): Table {
  const drivers = sumByScore(book, () => 1);
  const losses = book.amounts && lossFigures(book, book.amounts, ranges);
  const priced = { ...book, relativities: relativitiesOf(book, ranges), level };
  return {
    bands: ranges.map((range, k) => ({ ...range, drivers: sumOver(drivers, range), ...losses?.[k] })),
    balance: wholeImpact({ ...priced, premiums: undefined }).relativity,
    impact: wholeImpact(priced),
    groups: groupImpacts(priced),
  };
}

/** Tests the score against the tariff, and makes a table whose relativities are all 1 unless lift is shown. */
export function deriveTable(book: Book, claims: Float64Array, limits: Limits): ClaimEvidence & Table {
  const experience = experienceOf(book, claims);
  const { drivers, level } = experience;
  const { intercept, slope, ratios, ...trend } = fitTrend(experience);
  const dispersion = dispersionOf(
    book,
    claims,
    ratios.map((ratio) => level * ratio),
  );
  const standardError = trend.standardError * Math.sqrt(dispersion);
  const [lower, upper] = [slope - Z_90 * standardError, slope + Z_90 * standardError];
  const lift = liftOf(experience, dispersion);

  const derivation = { limits, dispersion, tariff: tariffByScore(book) };
  const ranges = deriveRelativities(experience, derivation).map((range) => ({
    ...range,
    ...claimFigures(experience, range, dispersion),
    relativity: lift.shown ? range.relativity : 1,
  }));
  return {
    lift,
    fit: { drivers, level, intercept, slope, lower, upper, standardError, dispersion },
    tableGain: lift.shown
      ? heldOutGain(experience, (rest) => relativitiesByScore(deriveRelativities(rest, derivation)))
      : 0,
    limits,
    ...applyTable(book, ranges, level),
    curve: lift.claims > 0 ? liftCurve(experience) : [],
  };
}
