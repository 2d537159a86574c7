import { sum, VectorSum } from '../numeric/vectors.ts';
import { Band, type BandPiece } from './band.ts';
import { pinballObjective, quotaFor } from './objective.ts';
import { coreQuota, following, judge, minimise, requestOf, type Search, solveBand } from './refinement.ts';
import type { Rows, Shape } from './rows.ts';
import { lessPerturbed, PERTURBATION, type Plane, type Solution } from './solution.ts';

// The exact solution on rows that lie in shards, from that on a sample. In each round every shard draws its own piece
// of the band, and the pieces are then solved together. No one place holds more than a band.

export interface Population {
  /** How many rows each shard has, or about as many. */
  readonly shardRows: readonly number[];
  readonly tilt: readonly number[];
  /** The size of the sample that guesses come from. */
  readonly sampleRows: number;
}

/** Where one level stands between two rounds. Plain JSON. */
export interface Polish {
  readonly level: number;
  readonly search: Search;
  /** Each shard's share of the quota. */
  readonly shares: readonly number[];
  /** With one, the next round draws no band. It looks for a row that contradicts this, unless it `isProved`. */
  readonly solution?: Solution;
  readonly isProved?: boolean;
}

/** A shard that kept fewer rows could not tell how far to reach. */
const LEAST_SHARD_QUOTA = 1000;

/** That of a band that should hold the optimum, round the sample's. */
function quotaFromSample(level: number, shape: Shape, { shardRows, sampleRows }: Population): number {
  const rows = sum(shardRows);
  return quotaFor(rows, shape, level * (1 - level) * Math.max(1 / sampleRows - 1 / rows, 0));
}

/** The solution without rounds, where all the rows are in memory. */
export function polishHeld(level: number, guess: Plane, rows: Rows, population: Population): Solution {
  const solution = minimise(rows, pinballObjective(level, rows.count, rows.total(), population.tilt), {
    start: { point: guess, perturbation: PERTURBATION },
    quota: quotaFromSample(level, rows, population),
  });
  if (!solution) throw new Error(`No optimum was found at level ${level}.`);
  return solution;
}

/** Up to `easyQuota` rows, the first band is wide enough to be the last. Past that, two narrow ones cost less. */
export function startPolish(
  level: number,
  guess: Plane,
  shape: Shape,
  population: Population,
  easyQuota: number,
): Polish {
  const rows = sum(population.shardRows);
  const forOne = quotaFromSample(level, shape, population);
  // The error that is left after a band falls as the root of its quota.
  const least = 1.5 * (2 * Math.sqrt(shape.columns) * forOne) ** (2 / 3);
  // A wider margin spares a third round, and costs next to nothing beside reading a very large book.
  const forTwo = Math.max(least, Math.min(2 * least, rows / 200));
  const quota = Math.max(forOne <= easyQuota ? forOne : Math.min(forOne, forTwo), coreQuota(shape.columns));
  return {
    level,
    search: { start: { point: guess, perturbation: PERTURBATION }, quota, bands: 0 },
    shares: population.shardRows.map((own) => own / rows),
  };
}

function shardQuota({ search, shares }: Polish, shard: number): number {
  return Math.max(search.quota * shares[shard], LEAST_SHARD_QUOTA);
}

/** The band that a shard's rows are to be offered to. */
export function shardBand(polish: Polish, { shardRows }: Population, shard: number, storage: Rows): Band {
  return new Band(requestOf({ ...polish.search, quota: shardQuota(polish, shard) }, shardRows[shard]), storage);
}

/** Solves the shards' pieces of a band together. `totals` has each shard's `sum w x`. */
export function afterBand(
  polish: Polish,
  { shardRows, tilt }: Population,
  { pieces, totals }: { pieces: readonly BandPiece[]; totals: readonly Float64Array[] },
  storage: Rows,
): Polish {
  const { level, search } = polish;
  const rows = sum(shardRows);
  const band = new Band(requestOf(search, rows), storage);
  const total = new VectorSum(storage.columns);
  band.join(pieces);
  for (const own of totals) total.add(own);

  const found = solveBand(band, pinballObjective(level, rows, total.value(), tilt), search);
  const solution = found && { ...found, point: Array.from(found.point), vertex: Array.from(found.vertex) };
  if (!solution && band.radius === Infinity) throw new Error(`No optimum was found at level ${level}.`);
  // In a sorted book a few shards hold all the near rows. Those reached least far, and get more of the next quota.
  const densities = pieces.map(({ radius }, shard) => shardQuota(polish, shard) / Math.max(radius, 1e-30));
  const shares = shardRows.map((own, shard) => Math.max(own / rows, densities[shard] / sum(densities) || 0));
  const verdict = solution ? judge(band, solution) : 'unproved';
  if (verdict === 'unproved') return { level, search: following(search, solution), shares };
  return { level, search, shares, solution, isProved: verdict === 'optimal' };
}

/** After a round that looked for a row against the solution. */
export function afterCheck({ level, search, shares }: Polish, solution: Solution, isContradicted: boolean): Polish {
  if (!isContradicted) return { level, search, shares, solution, isProved: true };
  const { point, perturbation } = lessPerturbed(solution);
  return { level, search: following(search, { point: Array.from(point), perturbation }), shares };
}
