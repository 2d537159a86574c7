import { type Cells, labelsOf, valuesOf } from '../../model/encoding/cells.ts';
import type { Observations } from '../../model/encoding/observations.ts';
import type { Model } from '../../model/model.ts';
import type { Standings } from '../../model/scoring/standings.ts';
import type { DriverGroup } from '../../model/stored-evidence.ts';
import { countsIn } from '../../numeric/counts.ts';
import { formatFixed, formatPercent } from '../report/numbers.ts';
import { beyondChance, type Gap, gapBetween, type Shares, widestOf } from './gap.ts';

/** Where two distributions of scores are compared. model.json stores a share for each, so the list cannot change. */
const PERCENTILES = [1, 2, 5, 10, 25, 50, 75, 90, 95, 98, 99];
/** Chance is allowed more in a group than in the whole batch, as there are many groups. */
const GROUP_STANDARD_ERRORS = 4.5;
/** A model is about a fifth as well known in a corner of its data as over the whole. */
const LEAST_OVERLAP = 0.2;

/** Some rows' number, then how many of them rank under each of the percentiles. Those of parts add up. */
export type RankCounts = readonly number[];

export interface ScoreDrift {
  /** Of the whole batch from training, in points on the arcsine scale. */
  readonly distance: number;
  /** The whole batch, or one group of its drivers, is further from training than chance and the limit allow. */
  readonly drifted: boolean;
  readonly message: string;
}

type Ends = Pick<Standings, 'below' | 'upTo'>;
/** Either end of a tie is from 0 to 99. */
const ENDS = 100;

const middle = (...three: [number, number, number]): number => three.sort((a, b) => a - b)[1];

/** A tied row is spread evenly over its tie, so right scores are uniform for any mix of drivers, however many tie. */
export function countRanks({ below, upTo }: Ends, rows: Int32Array): RankCounts {
  const counts = PERCENTILES.map(() => 0);
  for (const [ends, alike] of countsIn(countEnds(below, upTo, rows))) {
    const start = Math.floor(ends / ENDS);
    const width = (ends % ENDS) + 1 - start;
    for (let k = PERCENTILES.length - 1; k >= 0 && PERCENTILES[k] > start; k--)
      counts[k] += alike * Math.min((PERCENTILES[k] - start) / width, 1);
  }
  return [rows.length, ...counts];
}

function countEnds(below: Uint8Array, upTo: Uint8Array, rows: Int32Array): Int32Array {
  const counts = new Int32Array(ENDS * ENDS);
  for (let i = 0; i < rows.length; i++) counts[ENDS * below[rows[i]] + upTo[rows[i]]]++;
  return counts;
}

export const sharesOf = ([rows, ...counts]: RankCounts): Shares => ({
  rows,
  shares: counts.map((count) => count / (rows || 1)),
});

export function membersOf(group: DriverGroup, covariates: readonly Cells[], rows: Int32Array): Int32Array {
  const { variable, key, from = -Infinity, under = Infinity } = group;
  if (key === undefined) return rowsWithin(valuesOf(covariates[variable]), from, under, rows);
  const { codes, keys } = labelsOf(covariates[variable]);
  return rowsWithin(codes, keys.indexOf(key), keys.indexOf(key) + 1, rows);
}

function rowsWithin(values: Float64Array | Int32Array, from: number, under: number, rows: Int32Array): Int32Array {
  const within = new Int32Array(rows.length + 1);
  let count = 0;
  for (let i = 0; i < rows.length; i++) {
    within[count] = rows[i];
    count += +(values[rows[i]] >= from) & +(values[rows[i]] < under);
  }
  return within.subarray(0, count);
}

/** The whole batch, then each group. A model of release 0.1.0 has none, and gets the two ends of the ties instead. */
export function tallyRanks(model: Model, { covariates }: Observations, own: Standings, rows: Int32Array): RankCounts[] {
  const groups = model.reference.scores?.groups;
  if (!groups) return [own.upTo, own.below].map((end) => countRanks({ below: end, upTo: end }, rows));
  return [rows, ...groups.map((group) => membersOf(group, covariates, rows))].map((some) => countRanks(own, some));
}

/** `mixChange` is the distance of the covariate that has moved furthest, or 0 if none has. */
export function scoreDriftOf(model: Model, ranks: readonly RankCounts[], mixChange: number, limit: number): ScoreDrift {
  const { reference, encoding, training } = model;
  const { coverage, strictCoverage, scores } = reference;
  const [all, ...groups] = ranks.map(sharesOf);
  // A model of 0.1.0 kept only its coverage, so each tie is given the benefit of the doubt.
  const nearest = (): number[] => PERCENTILES.map((p, k) => middle(all.shares[k], groups[0].shares[k], p / 100));
  const batch = scores ? all : { ...all, shares: nearest() };
  const shares = scores?.shares ?? PERCENTILES.map((p) => middle(strictCoverage[p - 1], coverage[p - 1], p / 100));
  const rows = Math.min(reference.rows, Math.max(1 - mixChange / 100, LEAST_OVERLAP) * training.rows);
  const whole = { subject: 'The scores', ...rankGap(model, batch, { rows, shares }) };
  // In a new mix, a group holds other drivers than it did, whom no formula fits quite as it fitted those.
  const comparable = scores && mixChange === 0 ? scores.groups : [];
  const parts = comparable.map((known, k) => ({
    subject: `Where "${encoding.variables[known.variable].column}" is ${known.label}, the scores`,
    ...rankGap(model, groups[k], known, GROUP_STANDARD_ERRORS),
  }));
  const widest = widestOf([whole, ...parts]);
  const drifted = beyondChance(widest) > limit;
  const { subject, distance, chance, example } = drifted && beyondChance(whole) <= limit ? widest : whole;
  const [found, allowed] = [distance, limit + chance].map((points) => formatFixed(points, 1));
  const message = `${subject} are ${found} points from training's, and ${allowed} are allowed${drifted ? `: ${example}` : ''}.`;
  return { distance: whole.distance, drifted, message };
}

function rankGap(model: Model, batch: Shares, known: Shares, standardErrors?: number): Gap & { example: string } {
  // Anything from training's own share to the one that a right model gives new drivers is as it should be. For those,
  // a fit's levels lean towards the median by its columns over its rows.
  const lean = model.coefficients[0].length / model.training.rows;
  const expected = PERCENTILES.map((p, k) => middle(batch.shares[k], known.shares[k], (p + (50 - p) * lean) / 100));
  const gap = gapBetween(batch, { rows: known.rows, shares: expected }, standardErrors);
  const [percentile, share] = [PERCENTILES[gap.at], batch.shares[gap.at]];
  const [end, size, own] = percentile > 50 ? ['highest', 100 - percentile, 1 - share] : ['lowest', percentile, share];
  return { ...gap, example: `${formatPercent(own)} of the drivers rank in the ${end} ${size}% of their peers` };
}
