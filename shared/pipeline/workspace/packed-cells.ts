import type { Cells } from '../../model/encoding/cells.ts';
import { pack, unpack } from '../../table/packed.ts';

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

/** `note` is any JSON that should travel with the columns. */
export function packCells(columns: readonly Cells[], note: unknown): Uint8Array[] {
  const header = columns.map(
    (cells): StoredLabels => (cells.kind === 'label' ? { keys: cells.keys, labels: cells.labels } : null),
  );
  return pack(
    { header, note },
    columns.map((cells) => narrowed(cells.kind === 'label' ? cells.codes : cells.values)),
  );
}

export function unpackCells<Note>(bytes: Uint8Array): { columns: Cells[]; note: Note } {
  const {
    header: { header, note },
    arrays,
  } = unpack<{ header: StoredLabels[]; note: Note }>(bytes);
  const columns = header.map((labels, k): Cells => {
    const stored = arrays[k] as ArrayLike<number>;
    if (labels)
      return { kind: 'label', ...labels, codes: stored instanceof Int32Array ? stored : new Int32Array(stored) };
    return { kind: 'number', values: stored instanceof Float64Array ? stored : new Float64Array(stored) };
  });
  return { columns, note };
}
