import { pMapIterable } from 'p-map';
import type { Cells } from '../../model/encoding/cells.ts';
import { discard } from '../../numeric/discarding.ts';
import { unpackBlock } from '../../table/raw-block.ts';
import { typeBlock } from '../../table/schema/formats.ts';
import type { Block, IdColumn } from '../../table/types.ts';
import type { BlockEntry, InputSchema } from './records.ts';
import type { Workspace } from './workspace.ts';

/** Loads each item while the one before it is being worked on. */
export function readAhead<Item, Loaded>(
  items: Iterable<Item>,
  load: (item: Item) => Promise<Loaded>,
): AsyncIterable<Loaded> {
  return pMapIterable(items, load, { concurrency: 2, backpressure: 2 });
}

/** For the columns of a block that is done with. */
export function discardCells(columns: readonly Cells[]): void {
  for (const cells of columns) if (cells.kind === 'number') discard(cells.values);
}

export interface TypedBlock {
  readonly entry: BlockEntry;
  readonly block: Block;
  /** Every column but the id. */
  readonly cells: readonly Cells[];
  readonly ids?: IdColumn;
}

/** The blocks of one shard, or of them all. */
export function typedBlocks(
  space: Workspace,
  { shards, formats }: InputSchema,
  shard?: number,
): AsyncIterable<TypedBlock> {
  return readAhead(shard === undefined ? shards.flat() : shards[shard], async (entry) => {
    const block = typeBlock(unpackBlock(await space.read('raw', entry.name)), formats);
    const cells = block.columns.filter((column) => column.kind !== 'id');
    return { entry, block, cells, ids: block.columns.find((column) => column.kind === 'id') };
  });
}
