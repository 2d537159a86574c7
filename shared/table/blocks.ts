import type { ObjectStore } from '../storage/object-store.ts';
import type { RawBlock } from './raw-block.ts';
import type { ReadOptions } from './read-options.ts';
import { type ColumnFormat, inferFormats, profileBlock, typeBlock } from './schema/formats.ts';
import { planShards, readShard } from './shards.ts';
import type { Block, ColumnRequest, InputFile } from './types.ts';

export interface WholeReading {
  /** Called with the rows read so far, to refuse an input that is too large. */
  readonly onRows?: (rows: number) => void;
  /** Makes every request `isFreeText`. */
  readonly hasFreeText?: boolean;
}

/** Reads the whole input into memory. */
export async function readBlocks(
  store: ObjectStore,
  files: readonly InputFile[],
  requests: readonly ColumnRequest[],
  options: ReadOptions,
  { onRows, hasFreeText }: WholeReading = {},
): Promise<{ formats: ColumnFormat[]; blocks: Block[] }> {
  const raws: RawBlock[] = [];
  let rows = 0;
  for (const shard of await planShards(store, files, requests, options, 1)) {
    for await (const raw of readShard(store, shard, requests, options)) {
      raws.push(raw);
      rows += raw.rows;
      onRows?.(rows);
    }
  }
  const allowed = requests.map((request) => ({ ...request, isFreeText: hasFreeText }));
  const profile = raws.map((raw) => profileBlock(raw, allowed));
  const formats = inferFormats(profile, allowed, options, files);
  return { formats, blocks: raws.map((raw) => typeBlock(raw, formats)) };
}
