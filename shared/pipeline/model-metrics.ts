import { calibrationOf } from '../evidence/calibration.ts';
import { groupingOf } from '../evidence/groups.ts';
import type { Metrics, RowCounts } from '../evidence/metrics.ts';
import { driftOf } from '../evidence/monitoring/drift.ts';
import { feedFindings, holdOf } from '../evidence/quality/feed-checks.ts';
import { gateOf, warningsIn } from '../evidence/quality/finding.ts';
import { modelFindings } from '../evidence/quality/model-checks.ts';
import { type Measured, runFindings } from '../evidence/quality/run-checks.ts';
import { runNotes } from '../evidence/quality/run-notes.ts';
import type { RejectionCount } from '../evidence/rejection-counts.ts';
import type { Tally } from '../evidence/tally.ts';
import type { Model } from '../model/model.ts';
import { FLAGS, type Flag } from '../model/scoring/batch-scorer.ts';
import { sum } from '../numeric/vectors.ts';
import type { Plan, Review } from './workspace/records.ts';

/** What the steps have found. A fit alone has no tally, and scoring alone has no review. */
export interface RunFacts {
  readonly plan: Plan;
  /** When the input had been read, and any trips totalled. */
  readonly readAt: number;
  readonly rows: RowCounts;
  readonly rejections: readonly RejectionCount[];
  readonly repeatedIds: { readonly ids: number; readonly rows: number };
  readonly tally?: Tally;
  readonly review?: Review;
}

export async function measuredOf(
  model: Model,
  { plan, readAt, rows, rejections, tally, review }: RunFacts,
): Promise<Measured> {
  const { task, options } = plan;
  const calibration = tally ? calibrationOf(tally.scores) : [];
  const flagged = (bit: number): number => sum(tally?.flags?.filter((_, bits) => bits & (1 << bit)) ?? []);
  const flags = Object.fromEntries(FLAGS.map((flag, bit) => [flag, flagged(bit)])) as Record<Flag, number>;
  const claims = tally?.claims && (await import('../evidence/lift.ts')).liftOf(tally.claims);
  const [fittedAt, now] = [review?.fittedAt ?? readAt, Date.now()];
  return {
    formatVersion: 1,
    task,
    rows,
    rejections,
    method: model.method,
    anchors: model.anchors,
    interpolation: model.interpolation,
    gate: review && gateOf(review.findings),
    comparison: review?.comparison,
    drift: driftOf(model, tally?.drift, options.hold.drift),
    flags,
    claims,
    groups: tally?.groups?.map(groupingOf) ?? [],
    calibration,
    scoreCounts: tally?.scores.scores ?? [],
    pseudoR1: model.inference?.map(({ percentile, pseudoR1 }) => ({ tau: percentile / 100, value: pseudoR1 })),
    validation: model.validation,
    timings: {
      read: (readAt - plan.startedAt) / 1000,
      fit: (fittedAt - readAt) / 1000,
      score: (now - fittedAt) / 1000,
      total: (now - plan.startedAt) / 1000,
    },
  };
}

/** The content of a formula's metrics.json. */
export async function modelMetrics(model: Model, facts: RunFacts): Promise<Metrics> {
  const { plan, review, repeatedIds } = facts;
  const measured = await measuredOf(model, facts);
  const { rows, flags, drift } = measured;
  const repeated = repeatedIds.rows - repeatedIds.ids;
  const feed = { ...rows, repeated, newCategories: flags.new_category, previousRows: plan.previousRows, drift };
  const ofFeed = review ? undefined : feedFindings(model, plan.options.hold, feed);
  const findings = [...(ofFeed ?? []), ...runFindings(model, measured), ...(review?.findings ?? modelFindings(model))];
  const notes = [...runNotes(model, { ...measured, repeatedIds }), ...plan.warnings, ...model.warnings];
  return {
    ...measured,
    hold: ofFeed && holdOf(ofFeed),
    findings,
    warnings: [...new Set([...warningsIn(findings), ...notes])],
  };
}
