import { significant } from '../../wording.ts';

export interface UnitChange {
  /** What the change does to a value. */
  convert(value: number): number;
  readonly meaning: string;
}

const PAIRS: readonly (readonly [factor: number, smallUnit: string, largeUnit: string])[] = [
  [1.609344, 'kilometres', 'miles'],
  [3.6, 'km/h', 'm/s'],
  [10, 'units', 'tens'],
  [12, 'months', 'years'],
  [24, 'hours', 'days'],
  [60, 'minutes', 'hours'],
  [100, 'percent', 'fractions'],
  [365, 'days', 'years'],
  [1000, 'metres', 'kilometres'],
  [3600, 'seconds', 'hours'],
];

const FACTORS = PAIRS.flatMap(([factor, small, large]) => [
  { factor: 1 / factor, meaning: `divided by ${significant(factor)}, as from ${small} to ${large}` },
  { factor, meaning: `multiplied by ${significant(factor)}, as from ${large} to ${small}` },
]);

/** Values this small may be natural logarithms, which a change of units shifts. */
const LARGEST_LOGARITHM = 20;

/** The common changes that could befall a column with such values. */
export function unitChangesOf(values: readonly number[]): UnitChange[] {
  const scaled = FACTORS.map(({ factor, meaning }): UnitChange => ({ convert: (value) => value * factor, meaning }));
  if (values.some((value) => Math.abs(value) >= LARGEST_LOGARITHM)) return scaled;
  const shifted = FACTORS.map(({ factor, meaning }) => ({
    convert: (value: number) => value + Math.log(factor),
    meaning: `like logarithms of values ${meaning}`,
  }));
  return [...scaled, ...shifted];
}
