import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { ascendingRows } from '../../shared/synthetic/ordering.ts';

test('rows are ordered as a sort would, even where single precision cannot tell their values apart', async () => {
  const close = fc.integer({ min: -5, max: 5 }).map((k) => 1e12 + k);
  const property = fc.property(fc.array(fc.oneof(fc.double(), close, fc.constant(Number.NaN))), (list) => {
    const values = Float64Array.from(list);
    const rows = ascendingRows(values);
    expect(new Set(rows).size).toBe(values.length);
    expect(Float64Array.from(rows, (row) => values[row] + 0)).toEqual(values.toSorted().map((value) => value + 0));
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});
