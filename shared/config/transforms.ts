export const TRANSFORM_NAMES = ['identity', 'log', 'log1p', 'sqrt'] as const;
export type TransformName = (typeof TRANSFORM_NAMES)[number];

interface Transform {
  readonly apply: (value: number) => number;
  readonly invert: (value: number) => number;
  /** The smallest value in the domain. */
  readonly least: number;
  readonly outsideDomain: string;
}

export const TRANSFORMS: Readonly<Record<TransformName, Transform>> = {
  identity: { apply: (value) => value, invert: (value) => value, least: -Infinity, outsideDomain: '' },
  log: { apply: Math.log, invert: Math.exp, least: Number.MIN_VALUE, outsideDomain: 'log needs a value above 0' },
  log1p: {
    apply: Math.log1p,
    invert: Math.expm1,
    least: -1 + Number.EPSILON / 2,
    outsideDomain: 'log1p needs a value above -1',
  },
  // A plane can dip below 0, where no square root lies.
  sqrt: {
    apply: Math.sqrt,
    invert: (value) => Math.max(value, 0) ** 2,
    least: 0,
    outsideDomain: 'sqrt needs a value of 0 or more',
  },
};

/** Values under `floor` count as it. Several times as fast as a typed array's own `map`. */
export function mapped(values: Float64Array, change: (value: number) => number, floor = -Infinity): Float64Array {
  const out = new Float64Array(values.length);
  for (let i = 0; i < values.length; i++) out[i] = change(Math.max(values[i], floor));
  return out;
}
