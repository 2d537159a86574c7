import { type Assessment, Assessor, FLAGS, flagsIn } from '../model/assessor.ts';
import { type Cells, lengthOf, takeCells, valuesOf } from '../model/cells.ts';
import { tallyScores } from '../model/evidence/calibration.ts';
import { claimCounts, tallyClaims } from '../model/evidence/claims.ts';
import { tallyGroups } from '../model/evidence/groups.ts';
import type { Model } from '../model/model.ts';
import { tallyDrift } from '../model/monitoring/drift.ts';
import { mapped, TRANSFORMS } from '../model/transforms.ts';
import { unitHash } from '../numeric/hash.ts';
import { countInto } from '../numeric/vectors.ts';
import type { ObjectStore } from '../storage/object-store.ts';
import type { OutputColumn, OutputFormat } from '../table/types.ts';
import { tablePieces } from '../table/write.ts';
import { type TypedBlock, typedBlocks } from './blocks.ts';
import type { ShardInput } from './contract.ts';
import { takeKeys, writeKeys } from './key-files.ts';
import { acceptBlock, countRejections, rejectedLines } from './rejections.ts';
import { mergeTallies, type Tally } from './tallies.ts';
import { hasScreenedIds, weightsIn } from './training.ts';
import { type Agreement, type Plan, Workspace } from './workspace.ts';

const FLAG_SETS = Array.from({ length: 2 ** FLAGS.length }, (_, bits) => flagsIn(bits).join(';'));
/** Drift is told from about this many rows at most, which can see a tenth of the least that counts. */
const DRIFT_ROWS = 100_000;

export const partName = (index: number, format: OutputFormat): string =>
  `scores/part-${String(index).padStart(5, '0')}.${format}`;

/** Scores one shard, a part file for each of its blocks. */
export async function score(store: ObjectStore, { work, shard }: ShardInput): Promise<void> {
  const space = new Workspace(store, work);
  const [plan, agreement, model] = await Promise.all([space.get('plan'), space.get('agreement'), space.model()]);
  const { options, columns } = plan;
  const assessor = new Assessor(model);
  const asked = (options.quantiles ?? [])
    .map((level) => Math.round(100 * level))
    .filter((percentile) => percentile !== 90);
  const kept = [50, 90, ...new Set(asked)];
  const tallies: Tally[] = [];
  const ids: Int32Array[] = [];

  for await (const typed of typedBlocks(space, agreement, shard)) {
    const { accepted, rejections } = acceptBlock(plan, model.encoding, typed);
    const cells = rejections.length === 0 ? typed.cells : typed.cells.map((column) => takeCells(column, accepted));
    const assessment = assessor.assess(cells.slice(0, columns.modelColumns), kept, { weights: weightsIn(plan, cells) });
    const table = [idColumn(plan, typed, accepted), ...scoreColumns(model, valuesOf(cells[0]), assessment)];
    await Promise.all([
      store.write(space.outputKey(partName(typed.entry.index, options.format)), tablePieces(table, options.format)),
      space.write('rejected', typed.entry.index, rejectedLines(typed, rejections)),
    ]);

    tallies.push({
      ...tallyOf({ plan, agreement, model }, cells, assessment),
      rejections: countRejections(rejections),
    });
    if (typed.ids && !hasScreenedIds(plan)) ids.push(takeKeys(typed.ids.hashes(), accepted));
  }
  const idOffsets = ids.length === 0 ? undefined : await writeKeys(space, 'ids', shard, ids);
  await space.put('tallies', { ...tallies.reduce(mergeTallies), idOffsets }, shard);
}

function idColumn({ options }: Plan, { ids, entry }: TypedBlock, accepted: Int32Array): OutputColumn {
  return {
    name: options.id ?? 'row',
    values: ids?.take(accepted) ?? accepted.map((row) => entry.rowsBefore + row + 1),
  };
}

function scoreColumns(
  { encoding }: Model,
  observed: Float64Array,
  { standings, flags, interval }: Assessment,
): OutputColumn[] {
  const { invert } = TRANSFORMS[encoding.response.transform];
  const [median, p90, ...others] = standings.quantiles.map((quantiles) => mapped(quantiles, invert));
  return [
    { name: 'score', values: standings.score },
    { name: 'observed', values: observed },
    { name: 'peer_median', values: median },
    { name: 'peer_p90', values: p90 },
    { name: 'flags', values: { codes: flags, labels: FLAG_SETS } },
    ...(interval
      ? [
          { name: 'score_low', values: interval.low },
          { name: 'score_high', values: interval.high },
        ]
      : []),
    ...others.map((values, k) => ({ name: `peer_p${standings.kept[k + 2]}`, values })),
  ];
}

interface Run {
  readonly plan: Plan;
  readonly agreement: Agreement;
  readonly model: Model;
}

function tallyOf(
  { plan, agreement, model }: Run,
  cells: readonly Cells[],
  { standings, flags }: Assessment,
): Omit<Tally, 'rejections'> {
  const { requests, claims, exposure, modelColumns } = plan.columns;
  const weights = weightsIn(plan, cells);

  const counts = claims === undefined ? undefined : claimCounts(requests[claims].name, cells[claims]);
  return {
    scores: tallyScores(standings, weights),
    flags: [...countInto(new Float64Array(FLAG_SETS.length), flags)],
    groups: agreement.groups.map((place) => tallyGroups(requests[place].name, cells[place], standings, weights)),
    claims:
      counts &&
      tallyClaims(standings.score, counts, exposure === undefined ? undefined : valuesOf(cells[exposure]), weights),
    drift:
      plan.task === 'score'
        ? tallyDrift(model, thinned(cells.slice(0, modelColumns), DRIFT_ROWS / agreement.rows))
        : undefined,
  };
}

function thinned(cells: readonly Cells[], share: number): Cells[] {
  const rows: number[] = [];
  for (let row = 0, count = lengthOf(cells[0]); row < count; row++) if (unitHash(row) < share) rows.push(row);
  return cells.map((column) => takeCells(column, rows));
}
