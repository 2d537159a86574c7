import { tallyScores } from '../../evidence/calibration.ts';
import { claimCounts, tallyClaims } from '../../evidence/claims.ts';
import { tallyGroups } from '../../evidence/groups.ts';
import { tallyDrift } from '../../evidence/monitoring/drift.ts';
import { countRejections } from '../../evidence/rejection-counts.ts';
import { mergeTallies, type Tally } from '../../evidence/tally.ts';
import { valuesOf } from '../../model/encoding/cells.ts';
import { type Observations, takeObservations } from '../../model/encoding/observations.ts';
import type { Model } from '../../model/model.ts';
import { BatchScorer, FLAGS, flagsIn, type ScoredBatch } from '../../model/scoring/batch-scorer.ts';
import { unitHash } from '../../numeric/hash.ts';
import { countInto } from '../../numeric/vectors.ts';
import type { ObjectStore } from '../../storage/object-store.ts';
import type { OutputColumn, OutputFormat } from '../../table/types.ts';
import { tablePieces } from '../../table/write.ts';
import type { ShardInput } from '../contract.ts';
import { acceptBlock, rejectedLines } from '../rejections.ts';
import { groupReader } from '../reported-groups.ts';
import { type TypedBlock, typedBlocks } from '../workspace/blocks.ts';
import { takeKeys, writeKeys } from '../workspace/key-files.ts';
import type { InputSchema, Plan } from '../workspace/records.ts';
import { type DriverRows, driverRowsAt, takeDriverRows } from '../workspace/training.ts';
import { Workspace } from '../workspace/workspace.ts';

const FLAG_SETS = Array.from({ length: 2 ** FLAGS.length }, (_, bits) => flagsIn(bits).join(';'));
/** Drift is told from about this many rows at most, whose sampling error is a tenth of the smallest gap that counts. */
const DRIFT_ROWS = 100_000;

export const partName = (index: number, format: OutputFormat): string =>
  `scores/part-${String(index).padStart(5, '0')}.${format}`;

/** Scores one shard, a part file for each of its blocks. */
export async function score(store: ObjectStore, { work, shard }: ShardInput): Promise<void> {
  const space = new Workspace(store, work);
  const [plan, schema, model] = await Promise.all([space.get('plan'), space.get('schema'), space.model()]);
  const { options, columns } = plan;
  const batchScorer = new BatchScorer(model);
  const asked = (options.quantiles ?? [])
    .map((level) => Math.round(100 * level))
    .filter((percentile) => percentile !== 90);
  const kept = [50, 90, ...new Set(asked)];
  const [places] = columns.models;
  const extras = [...schema.groups, columns.claims, columns.exposure].filter((place) => place !== undefined);
  const groupsOf = groupReader(columns, places, schema, model.encoding);
  const tallies: Tally[] = [];
  const ids: Int32Array[] = [];

  for await (const typed of typedBlocks(space, schema, shard)) {
    const { accepted, rejections } = acceptBlock(columns, places, model.encoding, typed);
    const all = driverRowsAt(typed.cells, places, extras);
    const rows = rejections.length === 0 ? all : takeDriverRows(all, accepted);
    const batch = batchScorer.score(rows, kept, true);
    const table = [idColumn(plan, typed, accepted), ...scoreColumns(rows.response, batch)];
    await Promise.all([
      store.write(space.outputKey(partName(typed.entry.index, options.format)), tablePieces(table, options.format)),
      space.write('rejected', typed.entry.index, rejectedLines(typed, rejections)),
    ]);

    tallies.push({
      ...tallyOf({ plan, schema, model, groupsOf }, rows, batch),
      rejections: countRejections(rejections),
    });
    if (typed.ids) ids.push(takeKeys(typed.ids.hashes(), accepted));
  }
  const idOffsets = ids.length === 0 ? undefined : await writeKeys(space, 'ids', shard, ids);
  await space.put('tally', { ...tallies.reduce(mergeTallies), idOffsets }, shard);
}

function idColumn({ options }: Plan, { ids, entry }: TypedBlock, accepted: Int32Array): OutputColumn {
  return {
    name: options.id ?? 'row',
    values: ids?.take(accepted) ?? accepted.map((row) => entry.rowsBefore + row + 1),
  };
}

function scoreColumns(observed: Float64Array, { standings, flags, interval }: ScoredBatch): OutputColumn[] {
  const [median, p90, ...others] = standings.quantiles;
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
  readonly schema: InputSchema;
  readonly model: Model;
  readonly groupsOf: ReturnType<typeof groupReader>;
}

function tallyOf({ plan, schema, model, groupsOf }: Run, rows: DriverRows, { standings, flags }: ScoredBatch): Tally {
  const { requests, claims, exposure } = plan.columns;
  const { weights, extraColumns } = rows;
  const counts = claims === undefined ? undefined : claimCounts(requests[claims].name, extraColumns[claims]);
  const exposures = exposure === undefined ? undefined : valuesOf(extraColumns[exposure]);
  return {
    scores: tallyScores(standings, weights),
    flags: [...countInto(new Float64Array(FLAG_SETS.length), flags)],
    groups: groupsOf(rows).map(({ column, cells }) => tallyGroups(column, cells, standings, weights)),
    claims: counts && tallyClaims(standings.score, counts, exposures, weights),
    drift: plan.task === 'score' ? tallyDrift(model, thinned(rows, DRIFT_ROWS / schema.rows)) : undefined,
  };
}

function thinned(observations: Observations, share: number): Observations {
  const rows: number[] = [];
  for (let row = 0; row < observations.response.length; row++) if (unitHash(row) < share) rows.push(row);
  return takeObservations(observations, rows);
}
