import { pMapIterable } from 'p-map';
import type { Cells } from '../model/cells.ts';
import { typeBlock } from '../table/formats.ts';
import { pack, unpack } from '../table/packed.ts';
import { unpackBlock } from '../table/raw-block.ts';
import type { Block, IdColumn } from '../table/types.ts';
import type { Agreement, BlockEntry, Workspace } from './workspace.ts';

/** Loads each item while the one before it is being worked on. */
export function readAhead<Item, Loaded>(
  items: Iterable<Item>,
  load: (item: Item) => Promise<Loaded>,
): AsyncIterable<Loaded> {
  return pMapIterable(items, load, { concurrency: 2, backpressure: 2 });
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
  { shards, formats }: Agreement,
  shard?: number,
): AsyncIterable<TypedBlock> {
  return readAhead(shard === undefined ? shards.flat() : shards[shard], async (entry) => {
    const block = typeBlock(unpackBlock(await space.read('raw', entry.name)), formats);
    const cells = block.columns.filter((column) => column.kind !== 'id');
    return { entry, block, cells, ids: block.columns.find((column) => column.kind === 'id') };
  });
}

type StoredLabels = { readonly keys: readonly string[]; readonly labels: readonly string[] } | null;

/** Small whole numbers are stored narrow, as every fit reads them again. */
function narrowed(values: Float64Array | Int32Array): Float64Array | Int32Array | Uint16Array | Uint8Array {
  let bits = 0;
  for (let i = 0; i < values.length; i++) {
    if ((values[i] & 0xffff) !== values[i]) return values;
    bits |= values[i];
  }
  return bits < 256 ? new Uint8Array(values) : new Uint16Array(values);
}

export function packCells(columns: readonly Cells[]): Uint8Array[] {
  const header = columns.map(
    (cells): StoredLabels => (cells.kind === 'label' ? { keys: cells.keys, labels: cells.labels } : null),
  );
  return pack(
    header,
    columns.map((cells) => narrowed(cells.kind === 'label' ? cells.codes : cells.values)),
  );
}

export function unpackCells(bytes: Uint8Array): Cells[] {
  const { header, arrays } = unpack<StoredLabels[]>(bytes);
  return header.map((labels, k): Cells => {
    const stored = arrays[k] as ArrayLike<number>;
    if (labels)
      return { kind: 'label', ...labels, codes: stored instanceof Int32Array ? stored : new Int32Array(stored) };
    return { kind: 'number', values: stored instanceof Float64Array ? stored : new Float64Array(stored) };
  });
}
