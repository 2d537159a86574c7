import type { Arena } from '../numeric/arena.ts';
import { norm, plusScaled } from '../numeric/vectors.ts';
import { Band, type BandRequest } from './band.ts';
import type { Objective } from './objective.ts';
import { onceFor } from './once-for.ts';
import { Rows } from './rows.ts';
import { simplex } from './simplex.ts';
import { smoothed } from './smoothing.ts';
import { type Guess, isContradicted, lessPerturbed, type Plane, type Solution } from './solution.ts';

export interface Attempt {
  readonly start: Guess;
  /** How many rows the first band keeps. */
  readonly quota: number;
}

/**
 * A search solves a band round a guess, then a band round that solution, until one is proved optimal for all the rows.
 * Bands widen, so at worst the last holds every row. This is where it stands before its next band.
 */
export interface Search extends Attempt {
  /** How many bands it has solved. */
  readonly bands: number;
  /** The start before this one, once the start has moved. */
  readonly previous?: Plane;
}

/** Smoothing rounds off the kinks of about this many rows for each column. */
const SMOOTHED_ROWS = 3;

/** The quota of a band that goes straight to the simplex. */
export const coreQuota = (columns: number): number => 60 + 8 * columns;

/** Storage that no band is using. An arena never frees, so every level's inner bands take turns with the same. */
const sparesIn = onceFor((_: Arena): Rows[] => []);

const isSmall = (rows: Rows): boolean => rows.count <= 4 * coreQuota(rows.columns);

/** The exact minimum over rows in memory, or undefined if there is none. */
export function minimise(rows: Rows, objective: Objective, { start, quota }: Attempt): Solution | undefined {
  if (isSmall(rows)) return simplex(rows, objective, start);
  const storage = sparesIn(rows.arena).pop() ?? new Rows(rows.arena, rows);
  let search: Search = { start, quota: Math.max(Math.min(quota, rows.count / 4), coreQuota(rows.columns)), bands: 0 };
  for (;;) {
    const band = new Band(requestOf(search, rows.count), storage);
    band.offer(rows);
    const solution = solveBand(band, objective, search);
    const next = solution && certify(rows, band, solution);
    if (solution ? !next : band.radius === Infinity) {
      sparesIn(rows.arena).push(storage);
      return solution;
    }
    search = following(search, next);
  }
}

export function requestOf(
  { start: { point, perturbation }, quota, bands, previous }: Search,
  rows: number,
): BandRequest {
  // Rows that the last step crossed are kept too: where solutions go back and forth, those are what is missing.
  return { from: point, to: bands < 2 ? point : (previous ?? point), perturbation, quota, crossedQuota: quota, rows };
}

/** The search after a band that did not settle it. Without a new `start`, that band had no optimum. */
export function following(search: Search, start?: Guess): Search {
  const { quota, bands } = search;
  if (!start) return { ...search, quota: 3 * quota, bands: bands + 1 };
  return { start, quota: bands > 0 ? 1.5 * quota : quota, bands: bands + 1, previous: search.start.point };
}

/** The objective is that for all the rows offered to the band. */
export function solveBand(band: Band, whole: Objective, { start, previous }: Search): Solution | undefined {
  const { rows, radius, request } = band;
  const objective = within(band, whole);
  if (isSmall(rows) || rows.count > 0.9 * request.rows) return simplex(rows, objective, start);
  // A start that is some band's solution is near enough without smoothing.
  const width = (radius * SMOOTHED_ROWS * rows.columns) / request.quota;
  return minimise(rows, objective, {
    start: !previous && width > 0 ? smoothed(rows, objective, start, width) : start,
    quota: 0,
  });
}

/** The objective for a band's rows, given that for the rows offered to it. */
export function within(band: Band, { linear, flatness }: Objective): Objective {
  return { linear: plusScaled(linear, 1, band.folded.value()), flatness };
}

/**
 * Whether a band's solution is optimal for all the rows offered to it. On a mass point the jitter decided the folded
 * rows' sides, so it is optimal only if `isContradicted` finds no row against it.
 */
export function judge(band: Band, solution: Solution): 'optimal' | 'unless contradicted' | 'unproved' {
  const { radius, request } = band;
  // A row further than the radius from the segment keeps its side for every plane within the radius.
  const largestJitter = request.perturbation * (1 + norm(solution.vertex) + radius);
  if (radius === Infinity || band.distanceOf(solution.vertex) + largestJitter < radius) return 'optimal';
  const isInside = solution.perturbation === request.perturbation && band.distanceOf(solution.point) < radius;
  return isInside ? 'unless contradicted' : 'unproved';
}

/** Returns nothing if a band's solution is optimal for the rows that it was drawn from, or else where to go on from. */
export function certify(rows: Rows, band: Band, solution: Solution): Guess | undefined {
  const verdict = judge(band, solution);
  if (verdict === 'unproved') return solution;
  return verdict === 'unless contradicted' && isContradicted(rows, solution) ? lessPerturbed(solution) : undefined;
}
