import pMap from 'p-map';
import type { StoredModel } from '../../scorecard/scorecard.ts';
import { type Body, type ObjectStore, readJson, writeJson } from '../../storage/object-store.ts';
import { outputPrefix } from '../contract.ts';
import type { ModelArrays, ModelRecords, RunArrays, RunRecords } from './records.ts';

export const CONCURRENT_READS = 16;

/** Named JSON records and packed arrays under one prefix. */
export class Shelf<Records, Arrays extends string> {
  readonly store: ObjectStore;
  protected readonly prefix: string;

  constructor(store: ObjectStore, prefix: string) {
    this.store = store;
    this.prefix = prefix;
  }

  get<Name extends keyof Records & string>(name: Name, part: string | number = 0): Promise<Records[Name]> {
    return readJson(this.store, `${this.prefix}${name}-${part}.json`);
  }

  getEach<Name extends keyof Records & string>(name: Name, parts: Iterable<string | number>): Promise<Records[Name][]> {
    return pMap(parts, (part) => this.get(name, part), { concurrency: CONCURRENT_READS });
  }

  put<Name extends keyof Records & string>(
    name: Name,
    record: Records[Name],
    part: string | number = 0,
  ): Promise<void> {
    return this.store.write(`${this.prefix}${name}-${part}.json`, JSON.stringify(record), { isScratch: true });
  }

  read(name: Arrays, part: string | number, range?: readonly [number, number]): Promise<Uint8Array> {
    return this.store.read(`${this.prefix}${name}-${part}.bin`, { range });
  }

  write(name: Arrays, part: string | number, bytes: Body): Promise<void> {
    return this.store.write(`${this.prefix}${name}-${part}.bin`, bytes, { isScratch: true });
  }
}

/** The work of one of a run's models. */
export type ModelSpace = Shelf<ModelRecords, ModelArrays>;

/** One run's corner of the store: its parsed input, the work of each of its models, and its result. */
export class Workspace extends Shelf<RunRecords, RunArrays> {
  /** Where a book has wild values, its training rows are stored again without them, as `tame`. */
  ofModel(model: number, rows: 'all' | 'tame' = 'all'): ModelSpace {
    return new Shelf(this.store, `${this.prefix}model-${model}/${rows === 'tame' ? 'tame/' : ''}`);
  }

  outputKey(file: string): string {
    return outputPrefix(this.prefix) + file;
  }

  model(): Promise<StoredModel> {
    return readJson(this.store, this.outputKey('model.json'));
  }

  writeOutputJson(file: string, value: unknown): Promise<void> {
    return writeJson(this.store, this.outputKey(file), value);
  }
}
