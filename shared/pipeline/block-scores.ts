import { tallyScores } from '../evidence/calibration.ts';
import { claimCounts, tallyClaims } from '../evidence/claims.ts';
import { tallyGroups } from '../evidence/groups.ts';
import { tallyDrift } from '../evidence/monitoring/drift.ts';
import type { Tally } from '../evidence/tally.ts';
import { distancePlace } from '../model/distance-column.ts';
import type { Acceptance } from '../model/encoding/acceptance.ts';
import { valuesOf } from '../model/encoding/cells.ts';
import type { ByRole } from '../model/encoding/observations.ts';
import type { Model } from '../model/model.ts';
import { BatchScorer, FLAG_SETS, type ScoredBatch } from '../model/scoring/batch-scorer.ts';
import { countInto } from '../numeric/vectors.ts';
import { nameKey } from '../table/names.ts';
import type { OutputColumn } from '../table/types.ts';
import { acceptBlock } from './rejections.ts';
import { groupReader } from './reported-groups.ts';
import type { TypedBlock } from './workspace/blocks.ts';
import type { InputSchema, Plan } from './workspace/records.ts';
import { type DriverRows, driverRowsAt, takeDriverRows } from './workspace/training.ts';

export interface Run {
  readonly plan: Plan;
  readonly schema: InputSchema;
}

export interface BlockScores extends Acceptance {
  /** The rows that `columns` has, ascending. */
  readonly written: Int32Array;
  /** All but the id. */
  readonly columns: readonly OutputColumn[];
  readonly tally: Tally;
}

export type BlockScorer = (typed: TypedBlock) => BlockScores;

/** Scores with a formula's model. */
export function blockScorer(run: Run, model: Model): BlockScorer {
  const { options, columns } = run.plan;
  const batchScorer = new BatchScorer(model);
  const asked = (options.quantiles ?? [])
    .map((level) => Math.round(100 * level))
    .filter((percentile) => percentile !== 90);
  const kept = [50, 90, ...new Set(asked)];
  const [places] = columns.models;
  const tallyOf = tallier(run, model, places);
  // It is written so that a driver can be told how far they drove. An id may have taken its name.
  const distance = nameKey(options.id ?? '') === 'distance' ? -1 : distancePlace(model.encoding.variables);
  return (typed) => {
    const { accepted, rejections } = acceptBlock(columns, places, model.encoding, typed);
    const rows = reportedRows(run, typed, places, accepted);
    const batch = batchScorer.score(rows, kept, true);
    return {
      accepted,
      rejections,
      written: accepted,
      columns: [
        ...scoreColumns(rows.response, batch),
        ...(distance < 0 ? [] : [{ name: 'distance', values: valuesOf(rows.covariates[distance]) }]),
      ],
      tally: tallyOf(rows, batch),
    };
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

/** One model's accepted rows, with the columns that its scores are reported by. */
export function reportedRows(
  { plan, schema }: Run,
  typed: TypedBlock,
  places: ByRole<number>,
  accepted: Int32Array,
): DriverRows {
  const extras = [...schema.groups, plan.columns.claims, plan.columns.exposure].filter((place) => place !== undefined);
  const all = driverRowsAt(typed.cells, places, extras);
  return accepted.length === typed.block.rows ? all : takeDriverRows(all, accepted);
}

export function tallier(
  { plan, schema }: Run,
  model: Model,
  places: ByRole<number>,
): (rows: DriverRows, batch: ScoredBatch) => Tally {
  const groupsOf = groupReader(plan.columns, places, schema, model.encoding);
  return (rows, { standings, flags }) => {
    const { requests, claims, exposure } = plan.columns;
    const { weights, extraColumns } = rows;
    const counts = claims === undefined ? undefined : claimCounts(requests[claims].name, extraColumns[claims]);
    const exposures = exposure === undefined ? undefined : valuesOf(extraColumns[exposure]);
    return {
      scores: tallyScores(standings, weights),
      flags: [...countInto(new Float64Array(FLAG_SETS.length), flags)],
      groups: groupsOf(rows).map(({ column, cells }) => tallyGroups(column, cells, standings, weights)),
      claims: counts && tallyClaims(standings.score, counts, exposures, weights),
      drift: plan.task === 'score' ? tallyDrift(model, rows, standings, schema.rows) : undefined,
    };
  };
}
