import * as z from 'zod';
import type { RowCounts } from '../evidence/metrics.ts';
import type { Hold } from '../evidence/quality/feed-checks.ts';
import type { Gate } from '../evidence/quality/finding.ts';

export type { Gate, Hold, RowCounts };

/** `run` fits and then scores the same rows; `score` uses a stored model. */
export const Task = z.enum(['run', 'fit', 'score']);
export type Task = z.infer<typeof Task>;

/** A file, or a folder by a key that ends with `/`. A file with a version and size is read as it was then. */
const InputLocation = z.strictObject({ key: z.string(), version: z.string().optional(), size: z.number().optional() });
export type InputLocation = z.infer<typeof InputLocation>;

/** `work` is the run's own prefix. Steps write nowhere else. */
export const RunInput = z.object({ work: z.string().endsWith('/') });
export type RunInput = z.infer<typeof RunInput>;

export const PlanInput = RunInput.extend({
  task: Task,
  inputs: z.array(InputLocation).min(1),
  /** A table with a row for each driver, which a scorecard joins to the input. */
  drivers: z.array(InputLocation).min(1).optional(),
  /** The content of a config file, not yet checked. */
  options: z.unknown(),
  /** The model.json that `score` uses. */
  model: InputLocation.optional(),
  /** The model.json that this run's model is compared with. */
  incumbent: InputLocation.optional(),
  /** The rows that the previous run of the same book read. */
  previousRows: z.int().nonnegative().optional(),
  /** How many tasks can run at once, where that is fewer than a model has anchors. */
  workers: z.int().positive().optional(),
});
export type PlanInput = z.infer<typeof PlanInput>;

const ShardTask = z.object({ shard: z.int().nonnegative() });
export type ShardTask = z.infer<typeof ShardTask>;
export const ShardInput = RunInput.extend(ShardTask.shape);
export type ShardInput = z.infer<typeof ShardInput>;

const RoundNumber = z.int().nonnegative();

/** One of the run's models. */
const ModelTask = z.object({ model: z.int().nonnegative() });
export type ModelTask = z.infer<typeof ModelTask>;
export const ModelInput = RunInput.extend(ModelTask.shape);
export type ModelInput = z.infer<typeof ModelInput>;

/** A part of the book, and the models that have a question for it in this round. */
const SurveyTask = ShardTask.extend({ round: RoundNumber, models: z.array(ModelTask.shape.model) });
export type SurveyTask = z.infer<typeof SurveyTask>;
export const SurveyInput = RunInput.extend(SurveyTask.shape);
export type SurveyInput = z.infer<typeof SurveyInput>;

/** A model whose anchors are still to be chosen, after a round's survey. */
const AuditTask = ModelTask.extend({ round: RoundNumber });
export type AuditTask = z.infer<typeof AuditTask>;
export const AuditInput = RunInput.extend(AuditTask.shape);
export type AuditInput = z.infer<typeof AuditInput>;

/** What `planSurvey` returns. `models` are all of the run's. */
const SurveyRound = z.object({
  round: RoundNumber,
  surveys: z.array(SurveyTask),
  audits: z.array(AuditTask),
  models: z.array(ModelTask),
});
export type SurveyRound = z.infer<typeof SurveyRound>;
/** `surveying` is the round before, if there was one. */
export const SurveyPlanInput = RunInput.extend({ surveying: SurveyRound.optional() });
export type SurveyPlanInput = z.infer<typeof SurveyPlanInput>;

/** Some anchors of one of the run's models, in one round of the fit. */
const FitTask = z.object({
  model: z.int().nonnegative(),
  round: RoundNumber,
  percentiles: z.array(z.int().min(1).max(99)).min(1),
});
export type FitTask = z.infer<typeof FitTask>;
export const FitInput = RunInput.extend(FitTask.shape);
export type FitInput = z.infer<typeof FitInput>;

const ScanTask = ShardTask.extend({ round: RoundNumber });
export type ScanTask = z.infer<typeof ScanTask>;
export const ScanInput = RunInput.extend(ScanTask.shape);
export type ScanInput = z.infer<typeof ScanInput>;

/** What `planRound` returns. There are no scans where the audit holds every row. */
const Round = z.object({ round: RoundNumber, scans: z.array(ScanTask), fits: z.array(FitTask) });
export type Round = z.infer<typeof Round>;
/** `fitting` is the round before, if there was one. */
export const RoundInput = RunInput.extend({ fitting: Round.optional() });
export type RoundInput = z.infer<typeof RoundInput>;

/** What `inferSchema` returns. A list is empty where the run has no need of the steps that go over it. */
export interface DealtTasks {
  /** Of the table that has a row for each driver. */
  readonly shards: readonly ShardTask[];
  readonly tripShards: readonly ShardTask[];
  /** The same as `shards`, where that table has yet to be made from trips. */
  readonly joinShards: readonly ShardTask[];
  /** The parts of a scorecard's drivers. */
  readonly driverSamples: readonly ShardTask[];
  /** One, where the run has a scorecard. */
  readonly scorecards: readonly object[];
  /** Of the scored rows' ids, where there are many to count. */
  readonly idRanges: readonly ShardTask[];
}

/** A long step tells this what share of its work is done. */
export type OnShare = (share: number) => void;

/** As many as the state machine's history has room for, and a whole number for each scan. */
export const MAX_SHARDS = 160;
/** Of trips, and of the drivers that they are joined to. Such a run has more steps, and its history no more room. */
export const MAX_JOINED_SHARDS = 80;

export const shardTasks = (count: number): ShardTask[] => Array.from({ length: count }, (_, shard) => ({ shard }));

export const MODEL_FILES = ['model.json', 'coefficients.csv'] as const;
export const MANIFEST = 'manifest.json';

/** Where the steps leave the result. The caller moves it to its place, with the manifest last. */
export const outputPrefix = (work: string): string => `${work}out/`;

/** The content of manifest.json. */
export interface Manifest extends Published {
  readonly formatVersion: 1;
  readonly task: Task;
  /** The result's other files, relative to the manifest. */
  readonly files: readonly string[];
  readonly inputs: readonly Required<InputLocation>[];
  readonly model: { readonly dataHash: string; readonly key?: string };
}

export interface Published {
  readonly rows: RowCounts;
  /** After `run` and `fit`. */
  readonly gate?: Gate;
  /** After `score`. */
  readonly hold?: Hold;
}
