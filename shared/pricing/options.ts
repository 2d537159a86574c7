import * as z from 'zod';
import { flagOf, Options } from '../config/options.ts';
import { InputError } from '../errors.ts';
import { ReadOptions } from '../table/read-options.ts';

export const DEFAULT_LIMITS = { bands: 5, min: 0.8, max: 1.25 };

const column = z.string("expected a column's name").trim().min(1, "expected a column's name").optional();
// A table that leaves the total unchanged must have room on both sides of 1.
const MIN = 'expected a number between 0 and 1, such as 0.8';
const MAX = 'expected a number over 1, such as 1.25, as surcharges must pay for the discounts';

/** docs/pricing.md describes each. */
export const PriceOptions = ReadOptions.extend({
  id: column,
  claims: column,
  tariff: column,
  exposure: column,
  claimAmount: column,
  premium: column,
  bands: z.int('expected a whole number from 2 to 20').min(2).max(20).optional(),
  min: z.number(MIN).gt(0).lt(1).optional(),
  max: z.number(MAX).gt(1).optional(),
  groups: Options.shape.groups,
  protected: Options.shape.protected,
  format: Options.shape.format,
});
export type PriceOptions = z.infer<typeof PriceOptions>;

const FOR_DERIVING = ['claims', 'claimAmount', 'bands', 'min', 'max'] as const;

/** `isApproved` says that an approved table is given, so that none is derived. */
export function parsePriceOptions(raw: unknown, isApproved: boolean): PriceOptions {
  const { data, error } = PriceOptions.safeParse(raw);
  if (error) {
    const faults = error.issues.map(({ path: [key], message }) =>
      key === undefined ? `${message}.` : `${flagOf(String(key))} is not valid: ${message}.`,
    );
    throw new InputError(faults.join('\n'));
  }
  const needless = FOR_DERIVING.filter((key) => data[key] !== undefined).map(flagOf);
  if (isApproved && needless.length > 0)
    throw new InputError(`--table is applied as it stands, so leave out ${needless.join(', ')}.`);
  if (!isApproved && !data.claims)
    throw new InputError('Give --claims, a column of claim counts, or --table, an approved bands.csv.');
  if (data.tariff && data.exposure) {
    throw new InputError(
      "Give --tariff or --exposure, not both. The tariff's expected claims should already allow for the time insured.",
    );
  }
  return data;
}
