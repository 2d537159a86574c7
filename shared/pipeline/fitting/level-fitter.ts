import type { Observations } from '../../model/encoding/observations.ts';
import { trainingEncoder } from '../../model/fitting/training-encoder.ts';
import { Arena } from '../../numeric/arena.ts';
import { Ranked } from '../../numeric/order-statistics.ts';
import { plusScaled } from '../../numeric/vectors.ts';
import { rowLoader, shapeOf } from '../../quantile/frame.ts';
import { kernelWidth, LevelSummer, levelSumsOf, type SumsRequest } from '../../quantile/kernel-density.ts';
import { afterBand, afterCheck, type Polish, type Population, polishHeld } from '../../quantile/polish.ts';
import { RowGram, wholeGram } from '../../quantile/row-gram.ts';
import { Rows } from '../../quantile/rows.ts';
import type { Plane } from '../../quantile/solution.ts';
import type { LevelProgress } from '../workspace/records.ts';
import { ARENA_BYTES, anchorRowsOf, type FitJob } from './anchor-rows.ts';
import { isSmallBook } from './book-size.ts';
import { type LevelScan, readScans } from './scans.ts';

/**
 * Past this many rows, the scans take the standard errors' sums in the same round as the last band, which spares
 * reading the book again. That band's centre is then a small part of the kernel's width from the optimum.
 */
const SUMS_WITH_BAND_ROWS = 5e6;

const addedUp = (parts: readonly (Float64Array | undefined)[]): Float64Array | undefined =>
  parts.reduce((total, part) => total && part && plusScaled(total, 1, part));

/** Takes one level after another a round further. */
export class LevelFitter {
  private readonly job: FitJob;
  /** The audit's rows, where there is to be evidence. Without them no sums are taken. */
  private readonly sample?: Observations;
  private readonly storage: Rows;
  private readonly isSmall: boolean;
  private held?: Rows;
  private responses?: Ranked;

  constructor(job: FitJob, sample?: Observations) {
    this.job = job;
    this.sample = sample;
    this.storage = new Rows(Arena.borrow(ARENA_BYTES), shapeOf(job.plan.frame));
    this.isSmall = isSmallBook(job.plan);
  }

  release(): void {
    this.storage.arena.release();
  }

  async advance(level: LevelProgress, round: number): Promise<LevelProgress> {
    const { anchor, percentile } = level;
    const { run, model, plan } = this.job;
    if (level.fit) return level;
    if (!plan.population || !level.polish) return this.finishWithoutScans(level);
    const scans = await readScans(run.ofModel(model), { round, percentile }, plan.population.shardRows.length);
    await this.storeGram(addedUp(scans.map(({ gram }) => gram)));
    const polish = this.polished(level.polish, plan.population, scans);
    const { solution, search } = polish;
    const proved = polish.isProved ? solution?.vertex : undefined;
    if (!this.sample || this.isSmall) return proved ? this.finishHere(level, proved) : { anchor, percentile, polish };
    if (proved && level.sums) return this.finished(level, proved, addedUp(scans.map(({ sums }) => sums)));
    const isNear = search.previous && plan.anchorRows > SUMS_WITH_BAND_ROWS;
    const plane = solution?.vertex ?? (isNear ? search.start.point : undefined);
    return {
      anchor,
      percentile,
      polish,
      sums: plane && this.sumsAt(percentile, plane, await this.heldRows()),
    };
  }

  private polished(polish: Polish, population: Population, scans: readonly LevelScan[]): Polish {
    const isContradicted = scans.some((scan) => scan.isContradicted);
    if (polish.solution) return afterCheck(polish, polish.solution, isContradicted);
    const [pieces, totals] = [scans.flatMap(({ band }) => band ?? []), scans.map(({ total }) => total)];
    return afterBand(polish, population, { pieces, totals }, this.storage);
  }

  private async finishWithoutScans(level: LevelProgress): Promise<LevelProgress> {
    const { population, anchors, guesses } = this.job.plan;
    const guess = guesses[level.percentile - 1];
    if (this.sample && level.percentile === anchors[0]) {
      const rows = await this.heldRows();
      const gram = new RowGram(rows);
      gram.add(rows, rows.all(), rows.weight);
      await this.storeGram(gram.totals());
    }
    // The audit has fitted every row, and in an order of its own, so the input's order cannot matter even to rounding.
    if (!population) return this.finishHere(level, guess);
    return this.finishHere(level, polishHeld(level.percentile / 100, guess, await this.heldRows(), population).vertex);
  }

  /** Takes any sums on the rows that this task holds. */
  private async finishHere(level: LevelProgress, vertex: Plane): Promise<LevelProgress> {
    if (!this.sample) return this.finished(level, vertex);
    const rows = await this.heldRows();
    const sums = this.sumsAt(level.percentile, vertex, rows);
    const summer = new LevelSummer(sums, rows);
    summer.add(rows);
    return this.finished({ ...level, sums }, vertex, summer.totals());
  }

  private finished(
    { anchor, percentile, sums: request }: LevelProgress,
    vertex: Plane,
    totals?: Float64Array,
  ): LevelProgress {
    const sums = request && totals && levelSumsOf(totals, request, this.storage, this.job.plan.frame.meanWeight);
    return { anchor, percentile, fit: { percentile, vertex: Array.from(vertex), sums } };
  }

  private async storeGram(totals?: Float64Array): Promise<void> {
    const { run, model, plan } = this.job;
    if (totals) await run.ofModel(model).put('gram', wholeGram(totals, this.storage, plan.frame.meanWeight));
  }

  /** All the rows of a small book, and otherwise the audit's. */
  private async heldRows(): Promise<Rows> {
    if (this.held) return this.held;
    const { job, sample, storage } = this;
    const { frame, population, anchorRows } = job.plan;
    if (sample && !(population && this.isSmall))
      this.held = rowLoader(frame, storage.arena)(trainingEncoder(job.plan).anchorDesign(sample));
    else {
      this.held = new Rows(storage.arena, storage, anchorRows);
      for await (const rows of anchorRowsOf(job, job.schema.shards.flat(), storage.arena))
        this.held.appendArrays(rows.toArrays());
    }
    return this.held;
  }

  private sumsAt(percentile: number, plane: Plane, sample: Rows): SumsRequest {
    const { frame, baselines, weight: copies } = this.job.plan;
    const level = percentile / 100;
    const width = kernelWidth(level, plane, { sample, meanWeight: this.sample?.weights && frame.meanWeight, copies });
    const baseline = this.isSmall ? this.responsesOf(sample).minimiser(level) : baselines[percentile - 1];
    return { level, plane, baseline, width };
  }

  /** A task that holds every row finds the best constant itself, where the audit had only a sample. */
  private responsesOf({ y, weight, count }: Rows): Ranked {
    this.responses ??= new Ranked(
      y.values.subarray(0, count),
      this.sample?.weights && weight.values.subarray(0, count),
    );
    return this.responses;
  }
}
