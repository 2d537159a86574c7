import type { Formula } from '../../config/formula.ts';
import type { Options } from '../../config/options.ts';
import type { Comparison } from '../../evidence/monitoring/comparison.ts';
import type { Finding } from '../../evidence/quality/finding.ts';
import type { RejectionCount } from '../../evidence/rejection-counts.ts';
import type { Tally } from '../../evidence/tally.ts';
import type { Scale } from '../../model/anchors/interpolation.ts';
import type { Census } from '../../model/encoding/census.ts';
import type { ByRole } from '../../model/encoding/observations.ts';
import type { TrainingEncoding } from '../../model/fitting/training-encoder.ts';
import type { Model } from '../../model/model.ts';
import type { InterpolationError } from '../../model/stored-evidence.ts';
import type { Counts } from '../../numeric/counts.ts';
import type { Frame } from '../../quantile/frame.ts';
import type { LevelSums, SumsRequest } from '../../quantile/kernel-density.ts';
import type { Polish, Population } from '../../quantile/polish.ts';
import type { StoredModel } from '../../scorecard/scorecard.ts';
import type { BlockProfile } from '../../table/schema/cell-profile.ts';
import type { ColumnFormat } from '../../table/schema/formats.ts';
import type { Shard } from '../../table/shards.ts';
import type { ByteRange } from '../../table/source.ts';
import type { InputFile, Origin } from '../../table/types.ts';
import type { RecordLayout } from '../../trips/sorted-trips.ts';
import type { TripLayout } from '../../trips/trip-checks.ts';
import type { ColumnPlan } from '../column-plan.ts';
import type { Task } from '../contract.ts';
import type { JoinPlan } from '../scorecard/join-plan.ts';
import type { Unread } from '../scorecard/trip-selection.ts';

export interface Plan {
  readonly task: Task;
  readonly options: Options;
  /** One for each of `columns.models`. A run that applies a stored model has none. */
  readonly formulas: readonly Formula[];
  readonly columns: ColumnPlan;
  /** Where `columns` are not the input's own, but those of its totals joined to a driver table. */
  readonly join?: JoinPlan;
  readonly modelKey?: string;
  readonly hasIncumbent: boolean;
  readonly previousRows?: number;
  readonly workers?: number;
  readonly warnings: readonly string[];
  readonly startedAt: number;
}

/** One table's pinned files. Shards are numbered through both tables. */
export interface TableInput {
  readonly files: readonly InputFile[];
  readonly shards: readonly Shard[];
  readonly firstShard: number;
  readonly unread?: Unread;
}

export interface Inputs extends TableInput {
  readonly drivers?: TableInput;
}

export interface BlockEntry {
  /** Its place in the whole input. */
  readonly index: number;
  readonly name: string;
  readonly rows: number;
  /** How many rows come before it: in the whole input, and for each run of rows, in its own file. */
  readonly rowsBefore: number;
  readonly origins: readonly {
    readonly file: string;
    readonly rows: number;
    readonly rowsBefore: number;
    /** The file's rows that were passed over, which `rowsBefore` does not count. */
    readonly gaps?: readonly ByteRange[];
  }[];
}

/** How the whole input is typed, and how its blocks are dealt into shards. */
export interface InputSchema {
  readonly formats: readonly ColumnFormat[];
  readonly shards: readonly (readonly BlockEntry[])[];
  readonly rows: number;
  /** The places of the columns to report by: those asked for, and the formula's categories. */
  readonly groups: readonly number[];
  readonly readAt: number;
}

/** The same for trips, and the drivers that they are totalled for. */
export interface TripSchema extends TripLayout {
  readonly shards: readonly (readonly BlockEntry[])[];
  readonly rows: number;
  /** The part that each day belongs to, from the first of the previous window on. */
  readonly partOfDay: readonly number[];
  readonly drivers: number;
  /** The raw blocks of the driver table, each with its rows whose id is missing or repeated. */
  readonly driverBlocks: readonly { readonly name: string; readonly refusedRows: readonly number[] }[];
}

/** What became of one shard's trips when they were checked. */
export interface SortedShard {
  /** One for each block. */
  readonly layouts: readonly RecordLayout[];
  readonly distances: Counts;
  readonly rejections: readonly RejectionCount[];
  readonly outside: number;
}

/** What became of the checked trips of one shard's drivers. */
export interface TotalledShard {
  /** The trips that count in each window. */
  readonly current: number;
  readonly previous: number;
  readonly rejections: readonly RejectionCount[];
  readonly maximumDistance?: number;
  readonly totalledAt: number;
}

/** One of a run's models. */
export interface ModelJob {
  readonly plan: Plan;
  readonly schema: InputSchema;
  readonly model: number;
}

/** What is known of one shard's stored keys. */
export interface KeyFile {
  readonly keys: number;
  /** Where each range starts, counted in keys, and then their number. */
  readonly offsets: readonly number[];
  /** The total of each word, which does not depend on their order. */
  readonly total: readonly number[];
}

/** What one shard holds for one model's fit. */
export interface FilteredShard {
  /** Rows that the fit uses: accepted, and of some weight. */
  readonly rows: number;
  readonly weight: number;
  readonly rejections: readonly RejectionCount[];
  readonly censuses: ByRole<Census>;
  readonly hash: readonly [number, number];
  readonly keyFile: KeyFile;
}

/** A model's stored rows: all that are usable, or those without wild values. */
export type TrainingSet = 'all' | 'tame';

/** The arrays that place each count in its interval: by its row's key or, where keys repeat, by its values and copy number. */
export type Draws = 'keyDraws' | 'copyDraws';

/** All that the fit of one anchor needs to know. */
export interface FitPlan extends TrainingEncoding {
  readonly frame: Frame;
  /** Absent where the audit holds every row, so that its solutions are the fits. */
  readonly population?: Population;
  /** The audit's solution, and the best constant, at every level. */
  readonly guesses: readonly (readonly number[])[];
  readonly baselines: readonly number[];
  readonly anchors: readonly number[];
  readonly scale: Scale;
  readonly interpolation: InterpolationError;
  readonly tolerance: number;
  readonly training: Model['training'];
  readonly rejections: readonly RejectionCount[];
  /** Which of the model's stored rows are fitted, and with which draws if they are counts. */
  readonly rows: TrainingSet;
  readonly draws?: Draws;
  /** The number and the weight of those that the anchors are fitted to. */
  readonly anchorRows: number;
  readonly weight: number;
  readonly dataHash: string;
  /** Among the training rows, if they have ids. */
  readonly repeatedIds?: Repeats;
  readonly keysChecksum: string;
}

export interface LevelFit {
  readonly percentile: number;
  readonly vertex: readonly number[];
  readonly sums?: LevelSums;
}

/** Where the fit of one level stands between two rounds. */
export interface LevelProgress {
  /** The anchor whose task fits it: itself, unless it is a quartile that is no anchor. */
  readonly anchor: number;
  readonly percentile: number;
  /** What the next round is to do with the rows. */
  readonly polish?: Polish;
  readonly sums?: SumsRequest;
  /** Once it needs no more rounds. */
  readonly fit?: LevelFit;
}

export interface AnchorFit {
  /** The anchor, then any quartile that was fitted with it. */
  readonly levels: readonly LevelFit[];
  /** The anchor's coefficients in each validation fold. */
  readonly folds: readonly (readonly number[])[];
}

/** What `plan` has settled about the input. `missing` are columns to report on that it lacks. */
export type Reading = Pick<Plan, 'formulas' | 'columns' | 'join'> & {
  readonly inputs: Inputs;
  readonly missing: readonly string[];
};

/** What is known of a new model. */
export interface Judgement {
  readonly findings: readonly Finding[];
  readonly comparison?: Comparison;
}

/** That of a scorecard as a whole has those of its behaviours. */
export interface CardJudgement extends Judgement {
  readonly behaviours?: readonly Judgement[];
}

/** How many keys occur more than once, and on how many rows. */
export interface Repeats {
  readonly ids: number;
  readonly rows: number;
}

export interface Review extends CardJudgement {
  /** Among the training rows. */
  readonly repeatedIds?: Repeats;
  readonly rejections: readonly RejectionCount[];
  readonly fittedAt: number;
}

/** The JSON that steps leave for each other about the whole run. Those from `parsed` on have one for each shard. */
export interface RunRecords {
  plan: Plan;
  inputs: Inputs;
  incumbent: StoredModel;
  schema: InputSchema;
  trips: TripSchema;
  review: Review;
  parsed: {
    readonly blocks: readonly { readonly rows: number; readonly origins: readonly Origin[] }[];
    readonly profile: BlockProfile;
  };
  sorted: SortedShard;
  totalled: TotalledShard;
  tally: Tally & { readonly idFile?: KeyFile };
  /** One for each range of the scored rows' ids. */
  repeats: Repeats;
}
export type RunArrays = 'raw' | 'newIds' | 'roster' | 'sorted' | 'driverSample' | 'ids' | 'rejected';

/** The same about one model. There is a `filtered` for each shard, and a `fit` for each anchor. */
export interface ModelRecords {
  /** Whether `chooseAnchors` needed no survey after a round's. */
  planning: { readonly isDone: boolean };
  fitPlan: FitPlan;
  /** Of a scorecard's behaviour. */
  model: Model;
  gram: readonly number[];
  filtered: FilteredShard;
  /** The levels of the unfinished anchors: all of them before a round, and one task's after it. */
  round: readonly LevelProgress[];
  progress: readonly LevelProgress[];
  fit: AnchorFit;
}
export type ModelArrays =
  'training' | 'question' | 'answer' | 'kept' | 'staged' | 'scan' | 'extras' | 'keys' | 'rejected' | Draws;
