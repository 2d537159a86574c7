import { expect, test } from 'vitest';
import { pack, unpack } from '../../shared/table/packed.ts';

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
