import { LEVEL_COUNT, LEVELS } from '../config/levels.ts';
import type { Standings } from '../model/scoring/standings.ts';
import type { LevelCalibration } from '../model/stored-evidence.ts';
import { countInto, sum } from '../numeric/vectors.ts';

/** Sums over scored rows. Those of parts add up to that of the whole. */
export interface ScoreTally {
  /** Rows at each score. */
  readonly scores: number[];
  /** The weight of rows with 0 to 99 quantiles under the response, and under or at it. */
  readonly below: number[];
  readonly upTo: number[];
  readonly pinball: number[];
  readonly crossed: number;
}

export function tallyScores(standings: Standings, weights?: Float64Array): ScoreTally {
  const [scores, below, upTo] = [0, 1, 2].map(() => new Float64Array(LEVEL_COUNT + 1));
  countInto(scores, standings.score);
  countInto(below, standings.below, weights);
  countInto(upTo, standings.upTo, weights);
  const pinball = LEVELS.map((level, k) => standings.distances[k] / 2 + (0.5 - level) * standings.gaps[k]);
  return { scores: [...scores.subarray(1)], below: [...below], upTo: [...upTo], pinball, crossed: standings.crossed };
}

export const addLists = (a: readonly number[], b: readonly number[]): number[] => a.map((value, k) => value + b[k]);

export function mergeScoreTallies(a: ScoreTally, b: ScoreTally): ScoreTally {
  return {
    scores: addLists(a.scores, b.scores),
    below: addLists(a.below, b.below),
    upTo: addLists(a.upTo, b.upTo),
    pinball: addLists(a.pinball, b.pinball),
    crossed: a.crossed + b.crossed,
  };
}

/** Empty when no row was scored. */
export function calibrationOf({ below, upTo, pinball }: ScoreTally): LevelCalibration[] {
  const weight = sum(below);
  if (weight === 0) return [];
  return LEVELS.map((tau, k) => ({
    tau,
    coverage: sum(below.slice(0, k + 1)) / weight,
    strictCoverage: sum(upTo.slice(0, k + 1)) / weight,
    pinballLoss: pinball.some((loss) => loss > 0) ? pinball[k] / weight : undefined,
  }));
}

type Coverage = Omit<LevelCalibration, 'pinballLoss'>;

/** How far the range from P(y < q) to P(y <= q) lies above its level or, if negative, under it. */
export function signedMissOf({ tau, coverage, strictCoverage }: Coverage): number {
  return Math.max(strictCoverage - tau, 0) - Math.max(tau - coverage, 0);
}

export const missOf = (level: Coverage): number => Math.abs(signedMissOf(level));

/** The miss that chance explains: by default three standard errors, as many levels are looked at. */
export function samplingError(tau: number, rows: number, standardErrors = 3): number {
  return standardErrors * Math.sqrt((tau * (1 - tau)) / rows) + 1 / rows;
}
