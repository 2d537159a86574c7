import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { fixture, read } from './reading.ts';

const COLUMNS = ['id:id', 'name:id', 'km', 'age', 'premium', 'region', 'fleet', 'start'];
const edits = fc.array(fc.tuple(fc.noBias(fc.nat()), fc.nat(255)), { minLength: 1, maxLength: 3 });

test.each([
  'pyarrow-snappy.parquet',
  'pyarrow-zstd.parquet',
  'pyarrow-pages.parquet',
  'pyarrow-delta.parquet',
  'duckdb.parquet',
  'pandas.csv',
  'pandas-german.csv.gz',
  'openpyxl.xlsx',
])('%s with damaged bytes is refused, or read with every row accounted for', async (name) => {
  await fc.assert(
    fc.asyncProperty(edits, async (changes) => {
      const bytes = fixture(`drivers-${name}`);
      for (const [place, byte] of changes) bytes[place % bytes.length] = byte;
      const result = await read(bytes, COLUMNS).catch((error) => error);
      if (result instanceof Error) return void expect(result.name, result.stack).toBe('InputError');
      const fromFiles = result.raws.flatMap((raw) => raw.origins).reduce((total, origin) => total + origin.rows, 0);
      expect(result.rows).toHaveLength(fromFiles);
      if (name.endsWith('.parquet')) expect(fromFiles).toBe(60);
      for (const { rows, columns } of result.blocks) {
        for (const column of columns)
          expect((column.values ?? column.codes)?.length ?? column.hashes().length / 2).toBe(rows);
      }
    }),
    { seed: 4, numRuns: 60 },
  );
});
