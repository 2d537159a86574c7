import { InputError } from '../../shared/errors.ts';

/** A refusal whose message holds no driver's data and no file's name, so that it may go to an email or an event. */
export class SafeInputError extends InputError {}

/** Why a run was refused: in full, which stays in the bucket, and in words that may leave it. */
export interface Reason {
  readonly full: string;
  readonly safe: string;
}

/** What may be said of the other refusals. Nothing is copied from a message but a column that the config asked for. */
const KINDS: readonly (readonly [RegExp, (column: string) => string])[] = [
  [/ has no column ("[^"]*")\./, (column) => `A file has no column ${column}.`],
  [/ is not valid JSON/, () => 'The config is not valid JSON.'],
  [/ is empty: |no data rows|no data files/, () => 'The input has no rows.'],
  [/damaged or cut short/, () => 'A file is damaged or cut short.'],
  [/Save it as Parquet|save it as xlsx/, () => 'A file is not Parquet, CSV or xlsx.'],
  [/deleted and replaced rows/, () => 'The input is a Delta Lake, Hudi or Iceberg table.'],
  [/--decimal|--percent|--na /, () => "A column's values can be read in two ways."],
  [/too few usable rows/, () => 'There are too few usable rows to fit on.'],
  [/ the limit /, () => 'The input is past a limit.'],
  [/deleted for good|archive storage class/, () => 'A file was deleted or archived before it was read.'],
];

export function reasonOf(error: InputError): Reason {
  const full = error.message;
  if (error instanceof SafeInputError) return { full, safe: full };
  for (const [pattern, say] of KINDS) {
    const found = pattern.exec(full);
    if (found) return { full, safe: say(found[1]) };
  }
  return { full, safe: 'The input does not suit the config, for a reason that may quote its data.' };
}
