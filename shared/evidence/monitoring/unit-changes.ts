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

/** The word in `lnKm`, `log10_km` and `kmLog`, but not in `login` or `catalog`. */
const LOGARITHM = /(?:^|[^a-z])(?:ln(?!g(?![a-z]))|log(10|2(?!\d))?(?!in|ged|ger|ist|ic|book))/i;

/** Where each of `UNIT_CHANGES` moves a value. A column whose name says that it holds a logarithm is shifted. */
export function conversionsOf(column: string): ((value: number) => number)[] {
  const logarithm = LOGARITHM.exec(column.replace(/([a-z])([A-Z])/g, '$1 $2'));
  const base = logarithm?.[1] ? Math.log(Number(logarithm[1])) : 1;
  return UNIT_CHANGES.map(
    ({ factor }) =>
      (value) =>
        logarithm ? value + Math.log(factor) / base : value * factor,
  );
}
