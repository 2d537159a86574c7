import { countUpTo } from '../../numeric/order-statistics.ts';
import { sum } from '../../numeric/vectors.ts';
import type { ScoredCard } from '../../scorecard/card-scorer.ts';
import { CHANGES, type Change } from '../../scorecard/credibility.ts';
import { addLists } from '../calibration.ts';

const FIFTHS = 5;
/** A move of more points than this is one that a driver would ask about. */
export const FAR = 10;

/** Sums over some scored drivers. Those of parts add up to that of the whole. */
export interface CardTally {
  // By band of distance.
  readonly drivers: number[];
  readonly scores: number[];
  readonly over90: number[];
  readonly credibility: number[];
  readonly widths: number[];
  /** For each of CHANGES. */
  readonly changes: number[];
  /** Drivers by their fifth of the scores in the window before, and then now. */
  readonly fifths: number[];
  /** Drivers whose score moved far. */
  readonly movedFar: number[];
}

const zeros = (count: number): number[] => Array<number>(count).fill(0);
const fifthOf = (score: number): number => Math.floor(((score - 1) * FIFTHS) / 100);

export function tallyCard(bands: readonly number[], { verdicts, distances }: ScoredCard): CardTally {
  const [drivers, scores, over90, credibility, widths] = Array.from({ length: 5 }, () => zeros(bands.length));
  const [changes, fifths, movedFar] = [CHANGES.length, FIFTHS ** 2, 1].map(zeros);
  for (const [k, verdict] of verdicts.entries()) {
    const { score, previousScore, change, habitLow = 0, habitHigh = 0 } = verdict;
    const band = countUpTo(bands, distances[k]) - 1;
    drivers[band]++;
    scores[band] += score;
    over90[band] += Number(score > 90);
    // In thousandths, so that the sum is exact in any order.
    credibility[band] += Math.round(1000 * (verdict.credibility ?? 0));
    widths[band] += habitHigh - habitLow;
    if (change) changes[CHANGES.indexOf(change)]++;
    if (previousScore === undefined) continue;
    fifths[FIFTHS * fifthOf(previousScore) + fifthOf(score)]++;
    movedFar[0] += Number(Math.abs(score - previousScore) > FAR);
  }
  return { drivers, scores, over90, credibility, widths, changes, fifths, movedFar };
}

export function mergeCardTallies(a: CardTally, b: CardTally): CardTally {
  const names = Object.keys(a) as (keyof CardTally)[];
  return { ...a, ...Object.fromEntries(names.map((name) => [name, addLists(a[name], b[name])])) };
}

/** The scored drivers of one band of distance. */
export interface DistanceBand {
  readonly from: number;
  /** Absent for the last. */
  readonly to?: number;
  readonly drivers: number;
  readonly meanScore: number;
  readonly shareOver90: number;
  /** Means, where the scorecard has credibility. The width is of the habit's interval, in points. */
  readonly credibility?: number;
  readonly width?: number;
}

export function distanceBands(bands: readonly number[], tally: CardTally, hasCredibility: boolean): DistanceBand[] {
  return tally.drivers.flatMap((drivers, k) => {
    if (drivers === 0) return [];
    const habit = { credibility: tally.credibility[k] / 1000 / drivers, width: tally.widths[k] / drivers };
    const shares = { meanScore: tally.scores[k] / drivers, shareOver90: tally.over90[k] / drivers };
    return { from: bands[k], to: bands[k + 1], drivers, ...shares, ...(hasCredibility && habit) };
  });
}

/** From the window before to this one. */
export interface Movement {
  /** Drivers who are scored in both. */
  readonly drivers: number;
  readonly changes: Readonly<Record<Change, number>>;
  /** The share that moved by over 10 points. */
  readonly movedOver10: number;
  /** Drivers by their fifth of the scores before, and then now. */
  readonly fifths: readonly (readonly number[])[];
}

export function movementOf({ changes, fifths, movedFar }: CardTally): Movement | undefined {
  const drivers = sum(fifths);
  if (drivers === 0 || sum(changes) === 0) return undefined;
  return {
    drivers,
    changes: Object.fromEntries(CHANGES.map((change, k) => [change, changes[k]])) as Movement['changes'],
    movedOver10: movedFar[0] / drivers,
    fifths: Array.from({ length: FIFTHS }, (_, k) => fifths.slice(FIFTHS * k, FIFTHS * (k + 1))),
  };
}
