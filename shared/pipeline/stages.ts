import type { AuditTask, FitTask, ModelTask, ScanTask, ShardTask, SurveyTask, Task } from './contract.ts';
import type { StepName } from './step-runner.ts';

const SHARD = ['shard'] satisfies (keyof ShardTask)[];

/** The lists that a step can fan out over, by their paths among earlier results, with the fields of their items. */
export const TASK_LISTS = {
  inputShards: SHARD,
  'dealt.shards': SHARD,
  'dealt.tripShards': SHARD,
  'dealt.joinShards': SHARD,
  'dealt.driverSamples': SHARD,
  'dealt.scorecards': [],
  'dealt.idRanges': SHARD,
  'surveying.surveys': ['round', 'shard', 'models'] satisfies (keyof SurveyTask)[],
  'surveying.audits': ['model', 'round'] satisfies (keyof AuditTask)[],
  'surveying.models': ['model'] satisfies (keyof ModelTask)[],
  'fitting.scans': ['round', 'shard'] satisfies (keyof ScanTask)[],
  'fitting.fits': ['model', 'round', 'percentiles'] satisfies (keyof FitTask)[],
};
export type TaskList = keyof typeof TASK_LISTS;

export interface Stage {
  readonly step: StepName;
  /** What a person is told while it runs. */
  readonly label: string;
  /** The step runs once for each item of this list. Without one it runs once. */
  readonly each?: TaskList;
  /** The step returns this list, or these lists, for later stages. */
  readonly lists?: TaskList | 'dealt' | 'surveying' | 'fitting';
  /** Unless the list `after` was empty, the stages are gone through again from this earlier step. */
  readonly backTo?: { readonly step: StepName; readonly after: TaskList };
  /** It takes less time than handing it to another thread would. */
  readonly isBrief?: true;
  /** With many coefficients it can take seconds, however few the rows. */
  readonly canBeLong?: true;
}

export interface Phase {
  readonly name: string;
  /** The task that has no need of it. */
  readonly skippedBy?: Task;
  readonly stages: readonly Stage[];
}

/** The order of the steps. The local runner and the state machine both follow it. */
export const PHASES: readonly Phase[] = [
  {
    name: 'reading',
    stages: [
      { step: 'plan', label: 'Starting', lists: 'inputShards', isBrief: true },
      { step: 'parse', label: 'Reading', each: 'inputShards' },
      { step: 'inferSchema', label: 'Reading', lists: 'dealt', isBrief: true },
      { step: 'sortTrips', label: 'Checking trips', each: 'dealt.tripShards' },
      { step: 'totalTrips', label: 'Totalling trips', each: 'dealt.joinShards' },
    ],
  },
  {
    name: 'fitting',
    skippedBy: 'score',
    stages: [
      { step: 'filterRows', label: 'Checking', each: 'dealt.shards' },
      { step: 'planSurvey', label: 'Surveying', lists: 'surveying', isBrief: true },
      { step: 'surveyRows', label: 'Surveying', each: 'surveying.surveys' },
      {
        step: 'chooseAnchors',
        label: 'Choosing anchors',
        each: 'surveying.audits',
        backTo: { step: 'planSurvey', after: 'surveying.surveys' },
        canBeLong: true,
      },
      { step: 'planRound', label: 'Fitting', lists: 'fitting', isBrief: true },
      { step: 'scan', label: 'Fitting', each: 'fitting.scans' },
      {
        step: 'fit',
        label: 'Fitting',
        each: 'fitting.fits',
        backTo: { step: 'planRound', after: 'fitting.fits' },
        canBeLong: true,
      },
      { step: 'reduce', label: 'Validating', each: 'surveying.models', canBeLong: true },
      { step: 'sampleDrivers', label: 'Combining', each: 'dealt.driverSamples' },
      { step: 'combine', label: 'Combining', each: 'dealt.scorecards' },
    ],
  },
  {
    name: 'scoring',
    skippedBy: 'fit',
    stages: [
      { step: 'score', label: 'Scoring', each: 'dealt.shards' },
      { step: 'countIds', label: 'Counting ids', each: 'dealt.idRanges' },
    ],
  },
  { name: 'reporting', stages: [{ step: 'summarise', label: 'Writing the report', isBrief: true }] },
];

export const stagesOf = (task: Task): Stage[] =>
  PHASES.filter(({ skippedBy }) => skippedBy !== task).flatMap(({ stages }) => stages);
