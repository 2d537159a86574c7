import type { InputLocation, RowCounts } from '../../shared/pipeline/contract.ts';
import { records } from '../runtime/bucket.ts';
import { setting } from '../runtime/settings.ts';
import { runKey } from './layout.ts';

export interface RunRequest {
  readonly id: string;
  readonly portfolio: string;
  readonly kind: 'drop' | 'nightly' | 'refit';
  readonly requestedAt: string;
  readonly requestedBy?: string;
  /** The dropped file or folder. */
  readonly file?: InputLocation;
  /** When S3 took the file, or the folder's marker. */
  readonly uploadedAt?: string;
}

/** What became of the model that a run fitted. */
export interface Refit {
  readonly outcome: 'promoted' | 'waiting' | 'superseded' | 'one-off' | 'failed';
  readonly version?: string;
  readonly reasons: readonly string[];
}

export interface ResultKeys {
  readonly manifest: string;
  readonly metrics: string;
  /** There is none with the evidence turned off. */
  readonly report?: string;
  /** The folder of score files. A refit has none. */
  readonly scores?: string;
}

/** How old a run's input was. It goes by uploads, and not by any date in the data. */
export interface DataAge {
  /** Of the newest file. */
  readonly uploadedAt: string;
  /** The same, unless a night finds the book as the last night did: then it is that night's. */
  readonly changedAt: string;
  /** Whole days from `changedAt` to the run's start. */
  readonly ageDays: number;
  readonly stale: boolean;
  /** Of a folder's contents, whatever its files are called. */
  readonly fingerprint?: string;
}

/** Who did something to a run, and when. */
interface Action {
  readonly by: string;
  readonly at: string;
}

export interface Run extends RunRequest {
  readonly state: 'queued' | 'running' | 'succeeded' | 'held' | 'failed';
  /** Why it failed or is held. */
  readonly reasons?: readonly string[];
  readonly finishedAt?: string;
  readonly refit?: Refit;
  readonly rows?: RowCounts;
  readonly modelVersion?: string;
  readonly result?: ResultKeys;
  readonly data?: DataAge;
  readonly release?: Action;
  /** The last one. */
  readonly redrive?: Action;
  /** Where a held result waits. */
  readonly work?: string;
}

/** How every event's detail starts. */
export interface Origin extends Pick<Run, 'portfolio' | 'kind'> {
  readonly run: string;
  readonly bucket: string;
}

export const originOf = ({ id, portfolio, kind }: Run): Origin => ({
  run: id,
  portfolio,
  kind,
  bucket: setting('BUCKET'),
});

export const isUnfinished = (run: Run): boolean => run.state === 'queued' || run.state === 'running';

/** A release is an execution of its own, as the first has ended by then. */
export const executionOf = (run: Run): string => (run.release ? `${run.id}-release` : run.id);

export const findRun = (id: string): Promise<Run | undefined> => records.get<Run>(runKey(id));

function existing(run: Run | undefined): Run {
  if (!run) throw new Error('The run has no record. Runs start from a drop, the schedule or the API, not by hand.');
  return run;
}

export const readRun = async (id: string): Promise<Run> => existing(await findRun(id));

export const updateRun = (id: string, change: (run: Run) => Run): Promise<Run> =>
  records.update<Run>(runKey(id), (run) => change(existing(run)));
