import { expect, test } from 'vitest';
import { narrowed } from '../../shared/numeric/narrowing.ts';
import { pack, unpack } from '../../shared/table/packed.ts';
import { discardBlock, packBlock, unpackBlock } from '../../shared/table/raw-block.ts';
import { utf8Texts } from '../../shared/table/utf8-texts.ts';

const header = { name: 'Zürich' };
const arrays = [
  Uint8Array.of(1, 2, 3),
  Float64Array.of(0, Number.NaN, 1.5).subarray(1),
  Uint16Array.of(4),
  new Int32Array(),
  Uint32Array.of(5),
  BigInt64Array.of(-6n),
];

const packed = () => new Uint8Array(Buffer.concat(pack(header, arrays)));

test('arrays come back as views of the bytes', () => {
  const bytes = packed();
  expect(unpack(bytes)).toEqual({ header, arrays });
  expect(unpack(bytes).arrays.every((array) => array.buffer === bytes.buffer)).toBe(true);
});

test('misaligned bytes are copied', () => {
  expect(unpack(Buffer.concat([Buffer.of(0), packed()]).subarray(1))).toEqual({ header, arrays });
});

test('cut bytes are noticed', () => {
  expect(() => unpack(packed().subarray(0, -8))).toThrow(/cut short/);
});

test('a discarded block frees its own arrays, but not the bytes that it was unpacked from', () => {
  const cells = (...values) => ({
    values: Float64Array.from(values),
    shapes: new Uint8Array(),
    texts: [],
    declared: [],
  });
  const made = () => ({
    rows: 2,
    origins: [],
    malformed: [],
    conventions: [],
    columns: [cells(1, 2), cells(Math.PI, -1), { type: 'text' as const, ...utf8Texts(['a', 'b']) }],
  });
  const packed = new Uint8Array(Buffer.concat(packBlock(made())));
  const block = unpackBlock(packed);
  discardBlock(block);
  expect(block.columns[0]).toMatchObject({ values: { length: 0 } });
  const columns = made().columns.map((own) => ('values' in own ? { ...own, packed: narrowed(own.values) } : own));
  expect(unpackBlock(packed)).toEqual({ ...made(), columns });
});
