import type { IdType } from '../raw-block.ts';
import type { IdColumn, Utf8Texts } from '../types.ts';
import { takeTexts, textAt, textHashes } from '../utf8-texts.ts';

const MINUS = 45;
const ZERO = 48;

/** Parses into the two halves of each integer, which spares a BigInt per row. */
function integers({ bytes, offsets }: Utf8Texts, rows: Int32Array): Int32Array {
  const halves = new Int32Array(2 * rows.length);
  for (let k = 0; k < rows.length; k++) {
    const start = offsets[rows[k]];
    const end = offsets[rows[k] + 1];
    const negative = bytes[start] === MINUS;
    let low = 0;
    let high = 0;
    for (let i = negative ? start + 1 : start; i < end; i++) {
      low = low * 10 + bytes[i] - ZERO;
      if (low < 2 ** 32 && high === 0) continue;
      const carry = Math.floor(low / 2 ** 32);
      high = high * 10 + carry;
      low -= carry * 2 ** 32;
    }
    halves[2 * k] = negative ? -low : low;
    halves[2 * k + 1] = negative ? -high - Number(low > 0) : high;
  }
  return halves;
}

function definedRows({ offsets }: Utf8Texts, rows: Int32Array): Uint8Array {
  const defined = new Uint8Array(rows.length);
  for (let k = 0; k < rows.length; k++) defined[k] = Number(offsets[rows[k] + 1] > offsets[rows[k]]);
  return defined;
}

export function idColumn(ids: Utf8Texts, type: IdType): IdColumn {
  return {
    kind: 'id',
    textAt: (row) => textAt(ids, row),
    hashes: () => textHashes(ids),
    take(rows) {
      if (type === 'text') return takeTexts(ids, rows);
      const halves = integers(ids, rows);
      const taken = type === 'int64' ? new BigInt64Array(halves.buffer) : rows.map((_, k) => halves[2 * k]);
      const defined = definedRows(ids, rows);
      return defined.includes(0) ? { integers: taken, defined } : taken;
    },
  };
}
