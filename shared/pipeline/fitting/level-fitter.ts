import type { Observations } from '../../model/encoding/observations.ts';
import { trainingEncoder } from '../../model/fitting/training-encoder.ts';
import { Arena } from '../../numeric/arena.ts';
import { plusScaled } from '../../numeric/vectors.ts';
import { rowsIn, shapeOf } from '../../quantile/frame.ts';
import { kernelWidth, LevelSummer, levelSumsOf, type SumsRequest } from '../../quantile/kernel-density.ts';
import { afterBand, afterCheck, type Polish, type Population } from '../../quantile/polish.ts';
import { RowGram, wholeGram } from '../../quantile/row-gram.ts';
import { Rows, rowBytesOf } from '../../quantile/rows.ts';
import type { Plane } from '../../quantile/solution.ts';
import type { LevelProgress } from '../workspace/records.ts';
import { anchorRowsOf, type FitJob } from './anchor-rows.ts';
import { type LevelScan, readScans } from './scans.ts';

/** A task reads a book that fits in this for itself, to take the standard errors' sums. The scans take a larger one's. */
const SMALL_BOOK_BYTES = 32 * 2 ** 20;
/**
 * Past this many rows, they take them in the same round as the last band, which spares reading the book again. That
 * band's centre is then a small part of the kernel's width from the optimum.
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

  constructor(job: FitJob, sample?: Observations) {
    const { frame, population, anchorRows } = job.plan;
    this.job = job;
    this.sample = sample;
    this.storage = new Rows(new Arena(), shapeOf(frame));
    this.isSmall = !population || anchorRows * rowBytesOf(this.storage) <= SMALL_BOOK_BYTES;
  }

  async advance(level: LevelProgress, round: number): Promise<LevelProgress> {
    const { anchor, percentile } = level;
    const { run, model, plan } = this.job;
    if (level.fit) return level;
    // The audit has fitted every row, and in an order of its own, so the input's order cannot matter even to rounding.
    if (!plan.population || !level.polish) return this.finishHere(level, plan.guesses[percentile - 1]);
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
      sums: plane && this.sumsAt(percentile, plane, await this.heldRows(this.sample)),
    };
  }

  private polished(polish: Polish, population: Population, scans: readonly LevelScan[]): Polish {
    const isContradicted = scans.some((scan) => scan.isContradicted);
    if (polish.solution) return afterCheck(polish, polish.solution, isContradicted);
    const [pieces, totals] = [scans.flatMap(({ band }) => band ?? []), scans.map(({ total }) => total)];
    return afterBand(polish, population, { pieces, totals }, this.storage);
  }

  /** Takes any sums on the rows that this task holds. */
  private async finishHere(level: LevelProgress, vertex: Plane): Promise<LevelProgress> {
    const { population, anchors } = this.job.plan;
    if (!this.sample) return this.finished(level, vertex);
    const rows = await this.heldRows(this.sample);
    if (!population && level.percentile === anchors[0]) {
      const gram = new RowGram(rows);
      gram.add(rows, rows.all(), rows.weight);
      await this.storeGram(gram.totals());
    }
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
  private async heldRows(sample: Observations): Promise<Rows> {
    const { job, storage } = this;
    const { frame, population, anchorRows } = job.plan;
    if (!this.held && population && this.isSmall) {
      this.held = new Rows(storage.arena, storage, anchorRows);
      for await (const rows of anchorRowsOf(job, job.schema.shards.flat(), storage.arena))
        this.held.appendArrays(rows.toArrays());
    }
    this.held ??= rowsIn(frame, trainingEncoder(job.plan).anchorDesign(sample));
    return this.held;
  }

  private sumsAt(percentile: number, plane: Plane, sample: Rows): SumsRequest {
    const { frame, baselines, weight: copies } = this.job.plan;
    const level = percentile / 100;
    const width = kernelWidth(level, plane, { sample, meanWeight: this.sample?.weights && frame.meanWeight, copies });
    return { level, plane, baseline: baselines[percentile - 1], width };
  }
}
