import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type * as z from 'zod';
import { type Options, parseOptions } from '../shared/config/options.ts';
import { InputError } from '../shared/errors.ts';
import type { Metrics } from '../shared/evidence/metrics.ts';
import { sum } from '../shared/numeric/vectors.ts';
import {
  type InputLocation,
  MODEL_FILES,
  outputPrefix,
  type PlanInput,
  type Task,
} from '../shared/pipeline/contract.ts';
import { type Flow, runFlow } from '../shared/pipeline/flow.ts';
import { listInputs } from '../shared/pipeline/inputs.ts';
import { folderStore } from '../shared/storage/folder-store.ts';
import { type ObjectStore, readJson } from '../shared/storage/object-store.ts';
import { ResultFolder, writeResult } from './result-folder.ts';
import { openWorkers } from './workers.ts';

export interface Job {
  /** `run` fits and then scores the same rows; `score` uses `model`. */
  readonly task: Task;
  /** Paths of files, or of folders of files. */
  readonly inputs: readonly string[];
  /** The path of a table with a row for each driver, which a scorecard joins to the input. */
  readonly drivers?: string;
  /** As in a config file. */
  readonly options?: z.input<typeof Options>;
  /** The path of a model.json, or of the folder that holds it. */
  readonly model?: string;
  /** The same, of a model to compare with. */
  readonly incumbent?: string;
  /** The rows that the previous run of the same book read; a book that has shrunk or grown sharply holds the run. */
  readonly previousRows?: number;
  readonly onProgress?: (text: string) => void;
}

const isFolder = (file: string): boolean => fs.statSync(file, { throwIfNoEntry: false })?.isDirectory() ?? false;

/** Paths as the store's keys. Two names for one file or folder count once. */
export function sourcesOf(paths: readonly string[]): InputLocation[] {
  if (paths.length === 0) throw new InputError('No input was given.');
  const base = paths.some((file) => path.isAbsolute(file)) ? undefined : '.';
  return paths.map((file) => {
    const key = (base ? path.relative(base, file) || '.' : path.resolve(file)).replaceAll(path.sep, '/');
    return { key: isFolder(file) ? `${key}/` : key };
  });
}

const modelSource = (file?: string): InputLocation | undefined =>
  file === undefined ? undefined : { key: isFolder(file) ? path.join(file, 'model.json') : file };

/** Calls `use` with the threads that the job deserves, and its first step's input. */
export async function withFlow<Result>(
  job: Job,
  work: string,
  use: (flow: Flow, input: PlanInput, store: ObjectStore) => Promise<Result>,
): Promise<Result> {
  const { task, options = {}, previousRows, onProgress } = job;
  const checked = parseOptions(options);
  const inputs = sourcesOf(job.inputs);
  const workers = await openWorkers(sum((await listInputs(folderStore(), inputs)).map(({ size }) => size)), checked);
  try {
    const input = {
      work,
      task,
      inputs,
      drivers: job.drivers === undefined ? undefined : sourcesOf([job.drivers]),
      options,
      model: modelSource(job.model),
      incumbent: modelSource(job.incumbent),
      previousRows,
    };
    return await use({ ...workers, onProgress }, input, workers.store);
  } finally {
    await workers.close();
  }
}

/** Does what `tauscore run`, `fit` and `score` do, and returns the content of metrics.json. */
export async function runJob(job: Job & { readonly out: string }): Promise<Metrics> {
  return writeResult(
    {
      out: job.out,
      inputs: [...job.inputs, ...(job.drivers === undefined ? [] : [job.drivers])],
      files: [...MODEL_FILES, 'rejected.csv', 'metrics.json'],
    },
    async (work) => {
      await withFlow(job, work, (flow, input) => runFlow(flow, input));
      return readJson<Metrics>(folderStore(), `${outputPrefix(work)}metrics.json`);
    },
  );
}

/** Reads the job's input into a temporary folder, and answers a question about it. */
export async function inspect<Result>(
  job: Job,
  ask: (store: ObjectStore, work: string) => Promise<Result>,
): Promise<Result> {
  const folder = new ResultFolder(path.join(os.tmpdir(), `tauscore-${crypto.randomUUID()}`), []);
  try {
    return await withFlow(job, folder.work, async (flow, input, store) => {
      await runFlow(flow, input, 'totalTrips');
      return ask(store, folder.work);
    });
  } finally {
    folder.discard();
  }
}
