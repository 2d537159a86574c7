import type { Cells } from '../../model/encoding/cells.ts';
import { type NarrowArray, type Narrowed, narrowed, widened } from '../../numeric/narrowing.ts';
import { type PackedArray, pack, unpack } from '../../table/packed.ts';

type Header = { readonly keys: readonly string[]; readonly labels: readonly string[] } | Pick<Narrowed, 'scale'>;

/** Columns are stored narrow, as every round of a fit reads them again. `note` is any JSON that should travel with them. */
export function packCells(columns: readonly Cells[], note: unknown): Uint8Array[] {
  const arrays: PackedArray[] = [];
  const header = columns.map((cells): Header => {
    if (cells.kind === 'label') {
      const { codes, keys, labels } = cells;
      arrays.push(keys.length < 2 ** 7 ? new Int8Array(codes) : keys.length < 2 ** 15 ? new Int16Array(codes) : codes);
      return { keys, labels };
    }
    const { array, scale } = narrowed(cells.values);
    arrays.push(array);
    return { scale };
  });
  return pack({ header, note }, arrays);
}

export function unpackCells<Note>(bytes: Uint8Array): { columns: Cells[]; note: Note } {
  const {
    header: { header, note },
    arrays,
  } = unpack<{ header: Header[]; note: Note }>(bytes);
  const columns = header.map(
    (own, k): Cells =>
      'keys' in own
        ? { kind: 'label', ...own, codes: new Int32Array(arrays[k] as ArrayLike<number>) }
        : { kind: 'number', values: widened({ array: arrays[k] as NarrowArray, scale: own.scale }) },
  );
  return { columns, note };
}
