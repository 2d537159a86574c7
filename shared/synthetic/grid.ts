/** The evenly spaced values that a column takes, such as cents, hundreds, or whole days written in years. */
export interface Grid {
  /** 0 where any value is possible. */
  readonly step: number;
  /** The nearest value on the grid. With a `chance` that is uniform on (0, 1), rounding keeps the mean. */
  round(value: number, chance?: number): number;
}

interface Spacing {
  readonly origin: number;
  readonly step: number;
}

const POWERS_OF_TEN = Array.from({ length: 13 }, (_, decimals) => 10 ** decimals);
/** This share of the different values must lie on a grid. */
const LEAST_SUPPORT = 0.8;
/** Fewer values than this could be evenly spaced by chance. */
const LEAST_VALUES = 12;
const MOST_VALUES = 2000;
/** Months, weeks and days, in years. They are tried by name, as a few decimals hide them from the gaps between values. */
const CALENDAR_STEPS = [12, 52, 360, 365, 365.25, 366].map((perYear) => 1 / perYear);

const nearestPoint = ({ origin, step }: Spacing, value: number, chance = 0.5): number =>
  origin + step * Math.floor((value - origin) / step + chance);

/** Refines a gap between two values on ever further ones, so that its rounding does not build up. */
function spacingFrom(values: Float64Array, origin: number, gap: number): Spacing {
  let step = gap;
  for (const offset of values.map((value) => value - origin).sort((a, b) => Math.abs(a) - Math.abs(b))) {
    const steps = Math.round(offset / step);
    if (steps !== 0 && Math.abs(offset / step - steps) < 0.02) step = offset / steps;
  }
  return { origin, step };
}

/** The widest spacing that the values have, allowing for their rounding to `unit`, the last decimal. */
function spacingOf(distinct: Float64Array, unit: number): Spacing | undefined {
  const first = Math.max(0, (distinct.length - MOST_VALUES) >> 1);
  const values = distinct.subarray(first, first + MOST_VALUES);
  if (values.length < LEAST_VALUES) return undefined;
  const fits = (spacing: Spacing, rounding: number): boolean => {
    const isOn = (value: number): boolean =>
      Math.abs(nearestPoint(spacing, value) - value) <= rounding + 1e-4 * spacing.step;
    return spacing.step > 1.5 * unit && values.filter(isOn).length >= LEAST_SUPPORT * values.length;
  };
  const gaps = values.subarray(1).map((value, i) => value - values[i]);
  const usualGap = gaps.toSorted()[gaps.length >> 1];
  // The usual gap is one step where most points are taken, and the least gap where few are.
  const seen = [usualGap, Math.min(...gaps)]
    .map((gap) => spacingFrom(values, values[gaps.indexOf(gap)], gap))
    .find((spacing) => fits(spacing, Math.min(2 * unit, 0.02 * spacing.step)));
  const calendar = CALENDAR_STEPS.map((step) => ({ origin: 0, step })).find(
    (spacing) => spacing.step > 2.5 * unit && spacing.step < 2 * usualGap && fits(spacing, unit / 2),
  );
  return calendar && !(seen && seen.step > 1.5 * calendar.step) ? calendar : seen;
}

/** From a column's different values, ascending. */
export function gridOf(distinct: Float64Array): Grid {
  const isEnough = (per: number): boolean => distinct.every((value) => Math.round(value * per) / per === value);
  const perUnit = POWERS_OF_TEN.find(isEnough) ?? Infinity;
  const spacing = spacingOf(distinct, 1 / perUnit) ?? { origin: 0, step: 1 / perUnit };
  return {
    step: spacing.step,
    round(value, chance) {
      const onGrid = spacing.step > 0 ? nearestPoint(spacing, value, chance) : value;
      // Adding 0 turns -0 into 0.
      return perUnit < Infinity ? Math.round(onGrid * perUnit) / perUnit + 0 : onGrid;
    },
  };
}
