import type { InputLocation, RowCounts } from '../../shared/pipeline/contract.ts';
import { records } from '../runtime/bucket.ts';
import { runKey } from './layout.ts';

export interface RunRequest {
  readonly id: string;
  readonly portfolio: string;
  readonly kind: 'drop' | 'nightly' | 'refit';
  readonly requestedAt: string;
  readonly requestedBy?: string;
  /** The dropped file. */
  readonly file?: InputLocation;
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

export interface Run extends RunRequest {
  readonly state: 'queued' | 'running' | 'succeeded' | 'held' | 'failed';
  /** Why it failed or is held. */
  readonly reasons?: readonly string[];
  readonly finishedAt?: string;
  readonly refit?: Refit;
  readonly rows?: RowCounts;
  readonly modelVersion?: string;
  readonly result?: ResultKeys;
  readonly release?: { readonly by: string; readonly at: string };
  /** Where a held result waits. */
  readonly work?: string;
}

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
