import * as z from 'zod';
import type { RowCounts } from '../model/metrics.ts';
import type { Gate, Hold } from '../model/monitoring/verdicts.ts';

export type { Gate, Hold, RowCounts };

/** `run` fits and then scores the same rows; `score` uses a stored model. */
export const Task = z.enum(['run', 'fit', 'score']);
export type Task = z.infer<typeof Task>;

/** A file, or a folder by a key that ends with `/`. A file with a version and size is read as it was then. */
const Source = z.strictObject({ key: z.string(), version: z.string().optional(), size: z.number().optional() });
export type Source = z.infer<typeof Source>;

/** `work` is the run's own prefix. Steps write nowhere else. */
export const RunInput = z.object({ work: z.string().endsWith('/') });
export type RunInput = z.infer<typeof RunInput>;

export const PlanInput = RunInput.extend({
  task: Task,
  inputs: z.array(Source).min(1),
  /** The content of a config file, not yet checked. */
  options: z.unknown(),
  /** The model.json that `score` uses. */
  model: Source.optional(),
  /** The model.json that this run's model is compared with. */
  incumbent: Source.optional(),
  /** The rows that the previous run of the same book read. */
  previousRows: z.int().nonnegative().optional(),
});
export type PlanInput = z.infer<typeof PlanInput>;

export const ShardInput = RunInput.extend({ shard: z.int().nonnegative() });
export type ShardInput = z.infer<typeof ShardInput>;

export const FitInput = RunInput.extend({ percentiles: z.array(z.int().min(1).max(99)).min(1) });
export type FitInput = z.infer<typeof FitInput>;

export const MAX_SHARDS = 200;

/** The next step runs once for each shard from 0 up to, but without, `shards`. */
export interface Shards {
  readonly shards: number;
}

export interface Anchors {
  /** Ascending percentiles. Each goes to one `fit`, alone or with others. */
  readonly anchors: readonly number[];
}

export const MANIFEST = 'manifest.json';

/** Where the steps leave the result. The caller moves it to its place, with the manifest last. */
export const outputPrefix = (work: string): string => `${work}out/`;

/** The content of manifest.json. */
export interface Manifest extends Published {
  readonly formatVersion: 1;
  readonly task: Task;
  /** The result's other files, relative to the manifest. */
  readonly files: readonly string[];
  readonly inputs: readonly Required<Source>[];
  readonly model: { readonly dataHash: string; readonly key?: string };
}

export interface Published {
  readonly rows: RowCounts;
  /** After `run` and `fit`. */
  readonly gate?: Gate;
  /** After `score`. */
  readonly hold?: Hold;
}
