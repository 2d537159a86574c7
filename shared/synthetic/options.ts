import * as z from 'zod';
import { flagOf } from '../config/options.ts';
import { InputError } from '../errors.ts';
import { ReadOptions } from '../table/read-options.ts';

const column = z.string().min(1);

/** docs/synth.md describes each. */
export const SynthOptions = ReadOptions.extend({
  rows: z.int().min(1).max(1e9).optional(),
  seed: z.int().nonnegative().default(1),
  method: z.enum(['trees', 'smote']).default('trees'),
  format: z.enum(['parquet', 'csv']).default('parquet'),
  id: column.optional(),
  claimCount: column.optional(),
  claimAmount: column.optional(),
  exposure: column.optional(),
  categories: z.array(column).default([]),
  drop: z.array(column).default([]),
  keep: z.array(column).default([]),
  response: column.optional(),
  tune: z.boolean().default(false),
});
export type SynthOptions = z.infer<typeof SynthOptions>;

export function parseSynthOptions(raw: unknown): SynthOptions {
  const { data, error } = SynthOptions.safeParse(raw);
  if (data) return data;
  const faults = error.issues.map(({ path: [key], message }) =>
    key === undefined ? `${message}.` : `${flagOf(String(key))} is not valid. ${message}.`,
  );
  throw new InputError(faults.join('\n'));
}
