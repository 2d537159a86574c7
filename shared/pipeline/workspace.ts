import pMap from 'p-map';
import type { InterpolationError } from '../model/audit.ts';
import type { Census } from '../model/census.ts';
import type { Encoding } from '../model/encoding.ts';
import type { Formula } from '../model/formula.ts';
import type { Scale } from '../model/interpolation.ts';
import type { RejectionCount } from '../model/metrics.ts';
import type { Model } from '../model/model.ts';
import type { Comparison } from '../model/monitoring/comparison.ts';
import type { Gate } from '../model/monitoring/verdicts.ts';
import type { Options } from '../model/options.ts';
import type { Frame } from '../quantile/frame.ts';
import type { LevelSums } from '../quantile/kernel-density.ts';
import { type Body, type ObjectStore, readJson, writeJson } from '../storage/object-store.ts';
import type { BlockEvidence, ColumnFormat } from '../table/formats.ts';
import type { Shard } from '../table/shards.ts';
import type { InputFile, Origin } from '../table/types.ts';
import type { ColumnPlan } from './column-plan.ts';
import { outputPrefix, type Task } from './contract.ts';
import type { Tallies } from './tallies.ts';

export interface Plan {
  readonly task: Task;
  readonly options: Options;
  /** Absent with a stored model. */
  readonly formula?: Formula;
  readonly columns: ColumnPlan;
  readonly modelKey?: string;
  readonly hasIncumbent: boolean;
  readonly previousRows?: number;
  readonly warnings: readonly string[];
  readonly startedAt: number;
}

export interface BlockEntry {
  /** Its place in the whole input. */
  readonly index: number;
  readonly name: string;
  readonly rows: number;
  /** How many rows come before it: in the whole input, and for each run of rows, in its own file. */
  readonly rowsBefore: number;
  readonly origins: readonly { readonly file: string; readonly rows: number; readonly rowsBefore: number }[];
}

export interface Agreement {
  readonly formats: readonly ColumnFormat[];
  readonly shards: readonly (readonly BlockEntry[])[];
  readonly rows: number;
  /** The places of the columns to report by: those asked for, and the formula's categories. */
  readonly groups: readonly number[];
  readonly readAt: number;
}

export interface Screening {
  /** Rows that the fit uses: accepted, and of some weight. */
  readonly rows: number;
  readonly weight: number;
  readonly rejections: readonly RejectionCount[];
  readonly censuses: readonly Census[];
  readonly hash: readonly [number, number];
  readonly keyOffsets: readonly number[];
}

export interface Settlement {
  readonly encoding: Encoding;
  readonly frame: Frame;
  readonly tilt: readonly number[];
  /** The audit's solution, and the best constant, at every level. */
  readonly guesses: readonly (readonly number[])[];
  readonly baselines: readonly number[];
  readonly anchors: readonly number[];
  readonly scale: Scale;
  readonly interpolation: InterpolationError;
  readonly tolerance: number;
  readonly training: Model['training'];
  readonly weight: number;
  readonly sampleRows: number;
  readonly dataHash: string;
}

export interface LevelFit {
  readonly percentile: number;
  readonly vertex: readonly number[];
  readonly sums?: LevelSums;
}

export interface AnchorFit {
  /** The anchor, then any quartile that was fitted with it. */
  readonly levels: readonly LevelFit[];
  /** The anchor's coefficients in each validation fold. */
  readonly folds: readonly (readonly number[])[];
}

/** The JSON that steps leave for each other. The last four have one for each shard or anchor. */
interface Records {
  plan: Plan;
  inputs: { readonly files: readonly InputFile[]; readonly shards: readonly Shard[] };
  incumbent: Model;
  agreement: Agreement;
  settlement: Settlement;
  gram: readonly number[];
  review: { readonly gate: Gate; readonly comparison?: Comparison; readonly fittedAt: number };
  survey: readonly { readonly rows: number; readonly origins: readonly Origin[]; readonly evidence: BlockEvidence }[];
  screening: Screening;
  fit: AnchorFit;
  tallies: Tallies;
}

type Blobs = 'raw' | 'training' | 'companions' | 'keys' | 'sample' | 'ids' | 'rejected';

export const CONCURRENT_READS = 16;

/** One run's corner of the store. */
export class Workspace {
  readonly store: ObjectStore;
  private readonly work: string;

  constructor(store: ObjectStore, work: string) {
    this.store = store;
    this.work = work;
  }

  get<Name extends keyof Records>(name: Name, part = 0): Promise<Records[Name]> {
    return readJson(this.store, `${this.work}${name}-${part}.json`);
  }

  getEach<Name extends keyof Records>(name: Name, parts: Iterable<number>): Promise<Records[Name][]> {
    return pMap(parts, (part) => this.get(name, part), { concurrency: CONCURRENT_READS });
  }

  put<Name extends keyof Records>(name: Name, record: Records[Name], part = 0): Promise<void> {
    return this.store.write(`${this.work}${name}-${part}.json`, JSON.stringify(record));
  }

  read(name: Blobs, part: string | number, range?: readonly [number, number]): Promise<Uint8Array> {
    return this.store.read(`${this.work}${name}-${part}.bin`, { range });
  }

  write(name: Blobs, part: string | number, bytes: Body): Promise<void> {
    return this.store.write(`${this.work}${name}-${part}.bin`, bytes);
  }

  outputKey(file: string): string {
    return outputPrefix(this.work) + file;
  }

  model(): Promise<Model> {
    return readJson(this.store, this.outputKey('model.json'));
  }

  writeOutputJson(file: string, value: unknown): Promise<void> {
    return writeJson(this.store, this.outputKey(file), value);
  }
}
