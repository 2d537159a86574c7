import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import {
  digitTexts,
  firstAlike,
  fromPrefixed,
  textAt,
  textHashes,
  toPrefixed,
  utf8Texts,
} from '../../shared/table/utf8-texts.ts';

const listed = (texts) => Array.from({ length: texts.offsets.length - 1 }, (_, row) => textAt(texts, row));
const texts = fc.array(fc.string({ unit: 'grapheme', maxLength: 20 }), { maxLength: 12 });

it("takes texts to Parquet's form and back, and refuses a page that is cut short", () => {
  const property = fc.property(texts, (list) => {
    const { data, defined } = toPrefixed(utf8Texts(list));
    expect(listed(fromPrefixed(data, list.length, Int32Array.from(defined)))).toEqual(list);
    if (data.length > 0)
      expect(() => fromPrefixed(data.subarray(0, -1), list.length, Int32Array.from(defined))).toThrow(/past its page/);
  });
  fc.assert(property, { seed: 1 });
});

it('hashes a text by its own bytes alone, and tells near ones apart', () => {
  const hashOf = (list, row) =>
    textHashes(utf8Texts(list))
      .slice(2 * row, 2 * row + 2)
      .join();
  const property = fc.property(texts, (list) => {
    for (const [row, text] of list.entries()) expect(hashOf(list, row)).toBe(hashOf([text], 0));
  });
  fc.assert(property, { seed: 1 });
  const near = ['', '\0', '\0\0', ...Array.from({ length: 100_000 }, (_, k) => `DRIVER-${k}`)];
  expect(new Set(new BigUint64Array(textHashes(utf8Texts(near)).buffer)).size).toBe(near.length);
});

it('writes whole numbers as their digits', () => {
  const numbers = [0, 9, 10, 99_999_999, 2 ** 32 - 1, 2 ** 32, 10 ** 15, Number.MAX_SAFE_INTEGER];
  expect(listed(digitTexts(Float64Array.from(numbers), Math.max(...numbers)))).toEqual(numbers.map(String));
});

it('gives ids the hashes that release 0.1.0 gave them, so that a refit draws the same sample', () => {
  expect([...textHashes(utf8Texts(['7', 'abc', 'SIM0000001']))]).toEqual([
    1442472862, 4200866130, 2971451087, 3797655018, 4070964038, 4134277144,
  ]);
});

it('codes each text of a run as the first row of the run that has it', () => {
  const labels = fc.array(fc.string({ unit: fc.constantFrom('a', 'b', '\0', 'é'), maxLength: 5 }), { size: 'large' });
  fc.assert(
    fc.property(labels, labels, (before, run) => {
      const { bytes, offsets } = utf8Texts([...before, ...run]);
      const codes = firstAlike({ bytes, offsets: offsets.subarray(before.length) });
      expect([...codes]).toEqual(run.map((text) => run.indexOf(text)));
    }),
    { seed: 1 },
  );
});
