import { unitHash } from '../numeric/hash.ts';
import { between } from '../numeric/vectors.ts';
import { Band } from './band.ts';
import { withoutDuplicates } from './duplicates.ts';
import { pinballObjective, quotaFor } from './objective.ts';
import { inMemory } from './passes.ts';
import { type Attempt, certify, coreQuota, minimise, within } from './refinement.ts';
import { Rows } from './rows.ts';
import { PERTURBATION, type Solution } from './solution.ts';

/** Levels at most this far apart predict each other better than a pilot sample does. */
const NEIGHBOURLY = 0.025;
const LEVELS_PER_BAND = 8;
/** A prediction follows the line through the last solution and the one this many before, which evens out their noise. */
const LOOK_BACK = 2;

/** Quantiles are nearer to linear in this than in the level. */
const stretch = (level: number): number => level ** 0.14 - (1 - level) ** 0.14;

/** Exact solutions for rows in memory, one level after another, after Chernozhukov, Fernandez-Val and Melly (2020). */
export class Sweep {
  private readonly rows: Rows;
  private readonly tilt: ArrayLike<number>;
  /** The latest run of neighbouring levels. */
  private run: { level: number; point: Float64Array }[] = [];
  /** Serves several levels, which spares each a pass over all the rows. */
  private shared?: { band: Band; lastLevel: number };
  private readonly sharedStorage: Rows;
  private pilot?: Sweep;

  constructor(rows: Rows, tilt: ArrayLike<number>) {
    this.rows = withoutDuplicates(rows);
    this.tilt = tilt;
    this.sharedStorage = new Rows(rows.arena, rows);
  }

  /** Levels must be distinct and ascending. */
  solveAll(levels: readonly number[]): Solution[] {
    return levels.map((level, k) => {
      const ahead = levels.slice(k, k + LEVELS_PER_BAND).filter((next, step) => next - level <= step * NEIGHBOURLY);
      const solution = this.solve(level, ahead);
      if (!solution) throw new Error(`No optimum was found at level ${level}.`);
      return solution;
    });
  }

  private solve(level: number, ahead: readonly number[]): Solution | undefined {
    const { rows } = this;
    const objective = pinballObjective(level, rows.count, rows.total(), this.tilt);
    const gap = level - (this.run.at(-1)?.level ?? -1);
    if (gap > NEIGHBOURLY) this.run = [];
    let attempt: Attempt =
      this.run.length < 2
        ? this.fromPilot(level)
        : {
            start: { point: this.extrapolate(level, LOOK_BACK), perturbation: PERTURBATION },
            quota: quotaFor(rows.count, rows.columns, (1.5 * gap) / rows.count),
          };
    const band = this.sharedBand(level, ahead);
    let solution = band && minimise(band.rows, within(band, objective), attempt);
    if (band && solution) {
      const start = inMemory(rows, certify(band, solution));
      if (start) [solution, attempt] = [undefined, { ...attempt, start }];
    }
    if (!solution) this.shared = undefined;
    solution ??= minimise(rows, objective, attempt);
    if (solution) this.run.push({ level, point: solution.point });
    return solution;
  }

  private extrapolate(level: number, back: number): Float64Array {
    const last = this.run[this.run.length - 1];
    const earlier = this.run[Math.max(this.run.length - 1 - back, 0)];
    const share = (stretch(level) - stretch(earlier.level)) / (stretch(last.level) - stretch(earlier.level));
    return between(earlier.point, last.point, share);
  }

  private sharedBand(level: number, ahead: readonly number[]): Band | undefined {
    if (this.shared && level <= this.shared.lastLevel) return this.shared.band;
    this.shared = undefined;
    const served = ahead.slice(0, this.run.length);
    if (served.length < 3) return undefined;
    const { count, columns } = this.rows;
    const lastLevel = served[served.length - 1];
    const span = lastLevel - this.run[this.run.length - 1].level;
    const quota = 1.5 * quotaFor(count, columns, (2 * span) / count);
    if (quota > count / 4) return undefined;
    const [from, to] = [this.extrapolate(level, LOOK_BACK), this.extrapolate(lastLevel, served.length)];
    const band = new Band(
      { from, to, perturbation: PERTURBATION, quota, crossedQuota: 2 * span * count, rows: count },
      this.sharedStorage,
    );
    band.offer(this.rows);
    this.shared = { band, lastLevel };
    return band;
  }

  private fromPilot(level: number): Attempt {
    const { count, columns } = this.rows;
    const size = Math.min((count * columns) ** (2 / 3), count / 4);
    if (size > coreQuota(columns)) this.pilot ??= new Sweep(sampleOf(this.rows, size), new Float64Array(columns));
    const point = this.pilot?.solve(level, [])?.point;
    return {
      start: { point: point ?? new Float64Array(columns), perturbation: PERTURBATION },
      quota: point ? quotaFor(count, columns, (level * (1 - level)) / size) : count,
    };
  }
}

/** Drawn by leverage, so that rare categories are in it, and weighted to stand for the same loss on a smaller scale. */
function sampleOf(rows: Rows, size: number): Rows {
  const picked = rows.arena.allocate(Int32Array, rows.count);
  const multiples = rows.arena.floats(rows.count);
  const count = drawByLeverage(rows, size / rows.count, picked.values, multiples.values);
  const sample = new Rows(rows.arena, rows, count);
  sample.append(rows, picked, multiples, count);
  sample.below.values.fill(0);
  return sample;
}

function drawByLeverage(rows: Rows, rate: number, picked: Int32Array, multiples: Float64Array): number {
  const { columns, count } = rows;
  const weight = rows.weight.values;
  const inverseNorm = rows.inverseNorm.values;
  let found = 0;
  // One random draw for each row taken, not for each row seen.
  let wait = unitHash(count);
  for (let i = 0; i < count; i++) {
    const chance = Math.min(rate * weight[i] * (0.5 + 0.5 / (columns * inverseNorm[i] * inverseNorm[i])), 1);
    if (chance < 1) wait -= chance;
    if (chance < 1 && wait > 0) continue;
    if (chance < 1) wait += 0.5 + unitHash(i);
    picked[found] = i;
    multiples[found++] = rate / chance;
  }
  return found;
}
