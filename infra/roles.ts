import type { KeyAccess } from './permissions.ts';

/** What one function may do. */
export interface Role extends KeyAccess {
  readonly description: string;
  readonly seconds: number;
  /** Without one it gets the `memorySize` prop. */
  readonly megabytes?: number;
  /** It writes to the alarm topic. */
  readonly alerts?: true;
  /** It sends events. */
  readonly announces?: true;
  /** For a function whose caller does not wait: why it needs no dead-letter queue. */
  readonly ifEventIsLost?: string;
}

export const DROP_SECONDS = 30;
// API Gateway gives up after 30.
const API_SECONDS = 28;

const WORK = 'work/*';
const RUNS = 'runs/*';
const CONFIG = 'config/*';
const BOOK = 'portfolio/*';
const DRIVERS = 'drivers/*';
const INPUTS = ['incoming/*', BOOK, DRIVERS];
const CURRENT = 'models/*/current.json';
const MODEL = 'models/*/model.json';
const LATEST = 'results/*/latest.json';
const MANIFEST = 'results/*/manifest.json';
const ERROR = 'results/*/error.json';
const LINES = 'runs/_lines/*';
const MISPLACED = 'results/_misplaced/*';

const STEP = { seconds: 900, reads: [WORK], writes: [WORK] } as const;
const CLERK = { seconds: 300, megabytes: 1024 } as const;

/** By the name of the handler's file in functions/. */
export const ROLES = {
  drop: {
    ...CLERK,
    description: 'Puts a run in line for each drop',
    seconds: DROP_SECONDS,
    reads: [RUNS, CONFIG, CURRENT],
    writes: [RUNS, MISPLACED],
    deletes: [LINES],
    alerts: true,
    ifEventIsLost: 'It reads from a queue, which has a dead-letter queue of its own.',
  },
  dispatch: {
    ...CLERK,
    description: 'Starts the drops whose turn has come',
    reads: [RUNS, CURRENT],
    writes: [RUNS],
    deletes: [LINES],
    ifEventIsLost: 'A timer repeats its work every five minutes, and the alarm StuckDrops watches its errors.',
  },
  nightly: {
    ...CLERK,
    description: 'Starts the nightly run of each portfolio',
    reads: [RUNS, LATEST],
    lists: [CONFIG, BOOK],
    writes: [RUNS, MISPLACED],
    alerts: true,
    ifEventIsLost: 'The alarm MissedNight reports a night that did not start, and its event holds only the time.',
  },
  api: {
    ...CLERK,
    description: 'Serves runs and model versions',
    seconds: API_SECONDS,
    reads: [RUNS, CONFIG, CURRENT, 'models/*/version.json'],
    lists: ['models/*'],
    writes: [RUNS, CURRENT],
  },
  instant: { description: 'Serves instant scores', seconds: API_SECONDS, megabytes: 1769, reads: [CURRENT, MODEL] },
  prepare: {
    ...CLERK,
    description: 'Decides whether a run fits or scores next',
    reads: [WORK, RUNS, CONFIG, CURRENT, LATEST],
    lists: [BOOK, DRIVERS],
    writes: [WORK, RUNS],
  },
  plan: { ...STEP, description: 'Pins the inputs and shards them', reads: [WORK, MODEL, ...INPUTS] },
  parse: { ...STEP, description: 'Parses one shard', reads: [WORK, ...INPUTS] },
  inferSchema: { ...STEP, description: 'Decides the type and format of each column' },
  sortTrips: { ...STEP, description: "Checks one shard's trips, and sorts them by driver" },
  totalTrips: { ...STEP, description: "Totals the trips of one shard's drivers, and joins their table" },
  filterRows: { ...STEP, description: "Checks and samples one shard's rows" },
  planSurvey: { ...STEP, description: 'Lists the tasks of the next survey of the book' },
  surveyRows: { ...STEP, description: "Answers each model's question for some shards' rows" },
  chooseAnchors: { ...STEP, description: "Encodes one model's terms, audits, and places its anchors" },
  planRound: { ...STEP, description: 'Lists the tasks of the next round of the fit' },
  scan: { ...STEP, description: "Reads some shards' rows for every anchor" },
  fit: { ...STEP, description: 'Fits one anchor' },
  reduce: { ...STEP, description: 'Interpolates to 99 levels' },
  sampleDrivers: { ...STEP, description: "Draws some shards' drivers for a scorecard's overall score" },
  combine: { ...STEP, description: "Fits a scorecard's overall score and credibility" },
  score: { ...STEP, description: 'Scores one shard' },
  countIds: { ...STEP, description: 'Counts the repeats in one range of ids' },
  summarise: { ...STEP, description: 'Writes the metrics and the report' },
  register: {
    ...CLERK,
    description: 'Keeps a model as a version, and promotes it if it may',
    reads: [WORK, RUNS, CURRENT, 'models/*/version.json'],
    writes: [WORK, RUNS, 'models/*'],
    alerts: true,
  },
  deliver: {
    ...CLERK,
    description: 'Copies a result to results/, or holds it',
    reads: [WORK, RUNS, LATEST, ERROR],
    lists: ['results/*'],
    writes: [WORK, RUNS, 'results/*'],
    deletes: [ERROR, 'results/*/held.json'],
    alerts: true,
    announces: true,
  },
  refuse: {
    ...CLERK,
    description: 'Records why a file or config was refused',
    reads: [WORK, RUNS, CURRENT, MANIFEST],
    writes: [WORK, RUNS, ERROR],
    alerts: true,
    announces: true,
  },
  crash: {
    ...CLERK,
    description: 'Records why an execution ended early',
    reads: [RUNS, MANIFEST],
    writes: [RUNS, ERROR],
    alerts: true,
    announces: true,
    ifEventIsLost: "The alarm FailedRuns rises all the same, and a run's status is checked against its execution.",
  },
} as const satisfies Record<string, Role>;

export type FunctionName = keyof typeof ROLES;
