import type { ObjectStore } from '../storage/object-store.ts';
import { agreeFormats, type ColumnFormat, surveyBlock, typeBlock } from './formats.ts';
import type { RawBlock } from './raw-block.ts';
import type { ReadOptions } from './read-options.ts';
import { planShards, readShard } from './shards.ts';
import type { Block, ColumnRequest, InputFile } from './types.ts';

/** Reads the whole input into memory. */
export async function readBlocks(
  store: ObjectStore,
  files: readonly InputFile[],
  requests: readonly ColumnRequest[],
  options: ReadOptions,
): Promise<{ formats: ColumnFormat[]; blocks: Block[] }> {
  const raws: RawBlock[] = [];
  for (const shard of await planShards(store, files, requests, options, 1)) {
    for await (const raw of readShard(store, shard, requests, options)) raws.push(raw);
  }
  const evidence = raws.map((raw) => surveyBlock(raw, requests));
  const formats = agreeFormats(evidence, requests, options, files);
  return { formats, blocks: raws.map((raw) => typeBlock(raw, formats)) };
}
