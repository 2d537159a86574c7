import * as fc from 'fast-check';
import { ByteWriter } from 'hyparquet-writer';
import { writeRleBitPackedHybrid } from 'hyparquet-writer/src/encoding.js';
import { expect, test } from 'vitest';
import { readRuns } from '../../shared/table/parquet/parquet-runs.ts';

test("runs of any width are read as the library's writer wrote them, and never past their end", () => {
  const runs = fc.array(fc.tuple(fc.noBias(fc.nat()), fc.constantFrom(1, 1, 2, 30)), { minLength: 1, maxLength: 40 });
  fc.assert(
    fc.property(fc.noBias(fc.integer({ min: 1, max: 24 })), runs, (width, pairs) => {
      const values = pairs.flatMap(([value, copies]) => Array(copies).fill(value % 2 ** width));
      const writer = new ByteWriter();
      writeRleBitPackedHybrid(writer, values, width);
      expect([...readRuns(writer.getBytes(), width, values.length)]).toEqual(values);
      expect(() => readRuns(writer.getBytes(), width, values.length + 8)).toThrow();
    }),
    { seed: 1, numRuns: 300 },
  );
});
