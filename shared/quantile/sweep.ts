import { between, dot, plusScaled } from '../numeric/vectors.ts';
import { Band } from './band.ts';
import { withoutDuplicates } from './duplicates.ts';
import { pinballObjective, quotaFor } from './objective.ts';
import { type Attempt, certify, coreQuota, minimise, within } from './refinement.ts';
import { Rows, rowsKernel } from './rows.ts';
import { type Guess, PERTURBATION, type Plane, type Solution } from './solution.ts';

/** Levels at most this far apart predict each other better than a pilot sample does. */
const NEIGHBOURLY = 0.025;
const LEVELS_PER_BAND = 8;
/** A prediction follows the line through the last solution and the one this many before, which evens out their noise. */
const LOOK_BACK = 2;

/** Quantiles are nearer to linear in this than in the level. */
const stretch = (level: number): number => level ** 0.14 - (1 - level) ** 0.14;

/** A level, and those that follow it with no gap, as many as may share a band. */
function neighboursFrom(levels: readonly number[], first: number): number[] {
  const next = levels.slice(first, first + LEVELS_PER_BAND);
  const end = next.findIndex((level, k) => level - next[k - 1] > NEIGHBOURLY);
  return end < 0 ? next : next.slice(0, end);
}

/** Whether a band is likely to hold the optimum near a guess. */
const serves = (band: Band, { point }: Guess): boolean => band.distanceOf(point) <= 0.6 * band.radius;

/** Exact solutions for rows in memory, one level after another, after Chernozhukov, Fernandez-Val and Melly (2020). */
export class Sweep {
  private readonly rows: Rows;
  private readonly tilt: ArrayLike<number>;
  /** The latest run of neighbouring levels. */
  private run: { level: number; point: Plane }[] = [];
  /** How much longer the latest steps were than `stretch` foresaw, as they are where the response is skewed. */
  private pace = 1;
  /** Serves several levels, which spares each a pass over all the rows. */
  private shared?: Band;
  private readonly sharedStorage: Rows;
  private pilot?: Sweep;
  private readonly pilotPoints = new Map<number, Plane | undefined>();

  constructor(rows: Rows, tilt: ArrayLike<number>) {
    this.rows = withoutDuplicates(rows);
    this.tilt = tilt;
    this.sharedStorage = new Rows(rows.arena, rows);
  }

  /** Levels must be distinct and ascending. `onShare` is told what share of them is solved. */
  solveAll(levels: readonly number[], onShare?: (share: number) => void): Solution[] {
    return levels.map((level, k) => {
      const solution = this.solve(level, neighboursFrom(levels, k));
      if (!solution) throw new Error(`No optimum was found at level ${level}.`);
      onShare?.((k + 1) / levels.length);
      return solution;
    });
  }

  private solve(level: number, ahead: readonly number[]): Solution | undefined {
    const { rows } = this;
    const objective = pinballObjective(level, rows.count, rows.total(), this.tilt);
    const gap = level - (this.run.at(-1)?.level ?? -1);
    if (gap < 0 || gap > NEIGHBOURLY) this.run = [];
    let attempt: Attempt =
      this.run.length < 2
        ? this.fromPilot(level)
        : {
            start: { point: this.extrapolate(level, LOOK_BACK), perturbation: PERTURBATION },
            quota: quotaFor(rows.count, rows, (1.5 * gap) / rows.count),
          };
    let solution: Solution | undefined;
    if (this.shared && !serves(this.shared, attempt.start)) this.shared = undefined;
    // If the band in hand proves too narrow, the next is drawn from its solution.
    for (let tries = this.shared ? 2 : 1; tries > 0 && !solution; tries--) {
      const band = this.shared ?? this.sharedBand(attempt.start, ahead);
      if (!band) break;
      const found = minimise(band.rows, within(band, objective), attempt);
      const start = found && certify(rows, band, found);
      if (start) attempt = { ...attempt, start };
      else solution = found;
      this.shared = solution && band;
    }
    solution ??= minimise(rows, objective, attempt);
    if (solution) this.record(level, solution.point);
    return solution;
  }

  private record(level: number, point: Plane): void {
    if (this.run.length > LOOK_BACK) {
      const last = this.run[this.run.length - 1].point;
      const [taken, foreseen] = [point, this.extrapolate(level, LOOK_BACK)].map((to) => plusScaled(to, -1, last));
      const share = dot(taken, foreseen) / dot(foreseen, foreseen);
      // Further from 1 it is a jump, as at a mass point's edge, and no trend.
      this.pace = Math.abs(share - 1) < 0.5 ? this.pace * Math.sqrt(share) : 1;
    } else this.pace = 1;
    this.run.push({ level, point });
  }

  private extrapolate(level: number, back: number): Float64Array {
    const last = this.run[this.run.length - 1];
    const earlier = this.run[Math.max(this.run.length - 1 - back, 0)];
    const share = (stretch(level) - stretch(earlier.level)) / (stretch(last.level) - stretch(earlier.level));
    return between(earlier.point, last.point, 1 + this.pace * (share - 1));
  }

  /** A band for the levels ahead, if there are several and it would leave out most rows. */
  private sharedBand({ point: from }: Guess, ahead: readonly number[]): Band | undefined {
    if (ahead.length < 3) return undefined;
    const { rows } = this;
    const lastLevel = ahead[ahead.length - 1];
    const span = lastLevel - 2 * ahead[0] + ahead[1];
    // A short run cannot see so far ahead.
    const piloted = this.run.length < ahead.length / 2 ? ahead.map((level) => this.fromPilot(level)).at(-1) : undefined;
    const quota = piloted?.quota ?? 1.25 * quotaFor(rows.count, rows, (2 * span) / rows.count);
    if (quota > rows.count / 4) return undefined;
    const to = piloted?.start.point ?? this.extrapolate(lastLevel, ahead.length);
    const band = new Band(
      { from, to, perturbation: PERTURBATION, quota, crossedQuota: 2 * span * rows.count, rows: rows.count },
      this.sharedStorage,
    );
    band.offer(rows);
    return band;
  }

  private fromPilot(level: number): Attempt {
    const { count, columns } = this.rows;
    const size = Math.min((count * columns) ** (2 / 3), count / 4);
    if (size > coreQuota(columns)) this.pilot ??= new Sweep(sampleOf(this.rows, size), new Float64Array(columns));
    if (!this.pilotPoints.has(level)) this.pilotPoints.set(level, this.pilot?.solve(level, [])?.point);
    const point = this.pilotPoints.get(level);
    return {
      start: { point: point ?? new Float64Array(columns), perturbation: PERTURBATION },
      quota: point ? quotaFor(count, this.rows, (level * (1 - level)) / size) : count,
    };
  }
}

/** Drawn by leverage, so that rare categories are in it, and weighted to stand for the same loss on a smaller scale. */
function sampleOf(rows: Rows, size: number): Rows {
  const picked = rows.arena.allocate(Int32Array, rows.count);
  const multiples = rows.arena.floats(rows.count);
  const count = rowsKernel(rows.arena).drawByLeverage(
    rows.pointer,
    rows.count,
    size / rows.count,
    picked.pointer,
    multiples.pointer,
  );
  const sample = new Rows(rows.arena, rows, count);
  sample.append(rows, picked, multiples, count);
  sample.below.values.fill(0);
  return sample;
}
