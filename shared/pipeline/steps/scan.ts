import pMap from 'p-map';
import { Arena } from '../../numeric/arena.ts';
import { VectorSum } from '../../numeric/vectors.ts';
import { shapeOf } from '../../quantile/frame.ts';
import { LevelSummer } from '../../quantile/kernel-density.ts';
import { type Population, shardBand } from '../../quantile/polish.ts';
import { RowGram } from '../../quantile/row-gram.ts';
import { Rows } from '../../quantile/rows.ts';
import { isContradicted } from '../../quantile/solution.ts';
import type { ObjectStore } from '../../storage/object-store.ts';
import type { ScanInput } from '../contract.ts';
import { ARENA_BYTES, anchorRowsOf, type FitJob } from '../fitting/anchor-rows.ts';
import { type LevelScan, writeScan } from '../fitting/scans.ts';
import { byScan } from '../scan-tasks.ts';
import type { LevelProgress } from '../workspace/records.ts';
import { CONCURRENT_READS, Workspace } from '../workspace/workspace.ts';

/** Reads some shards' training rows once, and writes what each unfinished level needs of them in this round. */
export async function scan(store: ObjectStore, input: ScanInput): Promise<void> {
  const run = new Workspace(store, input.work);
  const [plan, schema] = await Promise.all([run.get('plan'), run.get('schema')]);
  for (const model of plan.formulas.keys()) {
    const space = run.ofModel(model);
    const levels = (await space.get('round', input.round)).filter(({ polish }) => polish);
    if (levels.length > 0) await scanModel({ run, model, schema, plan: await space.get('fitPlan') }, levels, input);
  }
}

async function scanModel(job: FitJob, unordered: readonly LevelProgress[], { round, shard }: ScanInput): Promise<void> {
  const { frame, population, anchors } = job.plan;
  if (!population) return;
  // In order, few rows change sides from one level's plane to the next.
  const levels = unordered.toSorted((a, b) => a.percentile - b.percentile);
  const like = new Rows(Arena.borrow(ARENA_BYTES), shapeOf(frame));
  const scanners = levels.map((level) => levelScanner(level, population, shard, like));
  const total = new VectorSum(like.columns);
  const gram = round === 0 ? new RowGram(like) : undefined;
  for await (const rows of anchorRowsOf(job, byScan(job.schema.shards)[shard].flat(), like.arena, round)) {
    total.add(rows.total());
    gram?.add(rows, rows.all(), rows.weight);
    for (const scanner of scanners) scanner.add(rows);
  }
  await pMap(
    levels,
    ({ percentile }, k) => {
      const shared = { total: total.value(), gram: percentile === anchors[0] ? gram?.totals() : undefined };
      return writeScan(
        job.run.ofModel(job.model),
        { round, percentile, shard },
        { ...scanners[k].result(), ...shared },
      );
    },
    { concurrency: CONCURRENT_READS },
  );
  like.arena.release();
}

interface LevelScanner {
  add(rows: Rows): void;
  result(): Omit<LevelScan, 'total' | 'gram'>;
}

function levelScanner(
  { polish, sums }: LevelProgress,
  population: Population,
  shard: number,
  like: Rows,
): LevelScanner {
  const band =
    polish && !polish.solution ? shardBand(polish, population, shard, new Rows(like.arena, like)) : undefined;
  const doubted = polish?.isProved ? undefined : polish?.solution;
  const summer = sums && new LevelSummer(sums, like);
  let contradicted = false;
  return {
    add(rows) {
      band?.offer(rows);
      summer?.add(rows);
      if (doubted) contradicted ||= isContradicted(rows, doubted);
    },
    result: () => ({ band: band?.toPiece(), sums: summer?.totals(), isContradicted: contradicted }),
  };
}
