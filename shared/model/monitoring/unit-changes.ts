export interface UnitChange {
  /** What the values have been multiplied by. */
  readonly factor: number;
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

/** The first changes nothing. */
export const UNIT_CHANGES: readonly UnitChange[] = [
  { factor: 1, meaning: '' },
  ...PAIRS.flatMap(([factor, small, large]) => [
    { factor: 1 / factor, meaning: `divided by ${Number(factor.toPrecision(4))}, as from ${small} to ${large}` },
    { factor, meaning: `multiplied by ${Number(factor.toPrecision(4))}, as from ${large} to ${small}` },
  ]),
];

/** Where a value moves to. A column whose name says that it holds a logarithm is shifted, not scaled. */
export function converted(value: number, { factor }: UnitChange, column: string): number {
  const isLogarithm = /^(ln|log(?!in|ged|ist|ic))|[\W_](ln|log)([\W_]|$)/i.test(column);
  return isLogarithm ? value + Math.log(factor) : value * factor;
}
