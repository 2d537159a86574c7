import type * as z from 'zod';
import { InputError } from '../shared/errors.ts';
import { PRICE_FILES, price } from '../shared/pipeline/queries/price.ts';
import { type PriceOptions, parsePriceOptions } from '../shared/pricing/options.ts';
import type { PriceMetrics } from '../shared/pricing/price-metrics.ts';
import { folderStore } from '../shared/storage/folder-store.ts';
import { sourcesOf } from './jobs.ts';
import { writeResult } from './result-folder.ts';

export interface PriceJob {
  /** The path of a result folder of `run` or `score`. */
  readonly result: string;
  /** Paths of the policy table's files or folders. With `table` there need be none. */
  readonly inputs?: readonly string[];
  /** The path of an approved bands.csv, to apply as it stands. */
  readonly table?: string;
  readonly out: string;
  /** The other flags of `tauscore price`, in camel case. */
  readonly options?: z.input<typeof PriceOptions>;
  readonly onProgress?: (text: string) => void;
}

const POLICY_COLUMNS = ['id', 'claims', 'tariff', 'exposure', 'premium', 'groups', 'protected'] as const;

/** Does what `tauscore price` does, and returns the content of metrics.json. */
export async function runPriceJob({
  result,
  inputs = [],
  table,
  out,
  onProgress,
  ...job
}: PriceJob): Promise<PriceMetrics> {
  const options = parsePriceOptions(job.options ?? {}, table !== undefined);
  const named = POLICY_COLUMNS.find((key) => options[key] !== undefined);
  if (named && inputs.length === 0)
    throw new InputError(`--${named} names a column of the policy table, so give that table after the result.`);
  const tables = table === undefined ? [] : [table];
  const [scores, ...others] = sourcesOf([result, ...tables, ...inputs]);
  return writeResult({ out, inputs: [result, ...tables, ...inputs], files: PRICE_FILES }, (work) =>
    price(folderStore(), {
      work,
      result: scores.key,
      table: table === undefined ? undefined : others[0],
      inputs: others.slice(tables.length),
      options,
      onProgress,
    }),
  );
}
