import { mapped } from '../../config/transforms.ts';
import { binsOf } from '../../numeric/column-sweeps.ts';
import { countInto, plusScaled, sum } from '../../numeric/vectors.ts';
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

export function tallyCard(bands: readonly number[], scored: ScoredCard): CardTally {
  const { standings, distances, habits, previousScores, changes } = scored;
  const band = binsOf(distances, bands.slice(1));
  const byBand = (values?: Float64Array): number[] => [...countInto(new Float64Array(bands.length), band, values)];
  const scores = new Float64Array(standings.score);
  const none = zeros(bands.length);
  return {
    drivers: byBand(),
    scores: byBand(scores),
    over90: byBand(new Float64Array(binsOf(scores, [91]))),
    // In thousandths, so that the sum is exact in any order.
    credibility: habits ? byBand(mapped(habits.credibility, thousandths)) : none,
    widths: habits
      ? byBand(plusScaled(new Float64Array(habits.habitHigh), -1, new Float64Array(habits.habitLow)))
      : none,
    ...tallyMoves(standings.score, previousScores, changes),
  };
}

const thousandths = (value: number): number => Math.round(1000 * value);

function tallyMoves(
  scores: Int32Array,
  previousScores: Int32Array,
  places: Int32Array,
): Pick<CardTally, 'changes' | 'fifths' | 'movedFar'> {
  const changes = zeros(CHANGES.length);
  const fifths = zeros(FIFTHS ** 2);
  let movedFar = 0;
  for (let k = 0; k < scores.length; k++) {
    if (places[k] >= 0) changes[places[k]]++;
    if (previousScores[k] < 0) continue;
    fifths[FIFTHS * fifthOf(previousScores[k]) + fifthOf(scores[k])]++;
    movedFar += +(Math.abs(scores[k] - previousScores[k]) > FAR);
  }
  return { changes, fifths, movedFar: [movedFar] };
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
