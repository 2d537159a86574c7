import gammaQuantile from '@stdlib/stats-base-dists-gamma-quantile';
import { Z_90 } from '../numeric/normal.ts';
import { dot, sum } from '../numeric/vectors.ts';
import type { ClaimTally } from './claims.ts';

interface Estimate {
  readonly value: number;
  /** A 90% interval, for claims that are Poisson. */
  readonly lower: number;
  readonly upper: number;
}

/** How well the score orders claim frequency. */
export interface Lift {
  readonly rows: number;
  readonly claims: number;
  readonly exposure: number;
  /** Only those with exposure. */
  readonly deciles: readonly {
    readonly from: number;
    readonly to: number;
    readonly rows: number;
    readonly claims: number;
    readonly exposure: number;
    readonly frequency: Estimate;
  }[];
  /** Twice the area between the diagonal and the curve of claims against exposure, in score order. Absent without claims. */
  readonly gini?: Estimate;
}

export function liftOf(tally: ClaimTally): Lift {
  const totals = (from: number, to: number) => ({
    rows: sum(tally.rows.slice(from - 1, to)),
    claims: sum(tally.claims.slice(from - 1, to)),
    exposure: sum(tally.exposure.slice(from - 1, to)),
  });
  const deciles = Array.from({ length: 10 }, (_, decile) => {
    const [from, to] = [10 * decile + 1, Math.min(10 * decile + 10, 99)];
    const { rows, claims, exposure } = totals(from, to);
    const lower = claims > 0 ? gammaQuantile(0.05, claims, exposure) : 0;
    return {
      from,
      to,
      rows,
      claims,
      exposure,
      frequency: { value: claims / exposure, lower, upper: gammaQuantile(0.95, claims + 1, exposure) },
    };
  });
  const all = totals(1, 99);
  return {
    ...all,
    deciles: deciles.filter(({ exposure }) => exposure > 0),
    gini: all.claims > 0 ? giniOf(tally) : undefined,
  };
}

/** Each claim has a place from -1 to 1 in the exposure ordered by score, and the Gini is their mean. */
function giniOf({ claims, exposure }: ClaimTally): Estimate {
  const [count, total] = [sum(claims), sum(exposure)];
  const places = exposure.map((own, k) => (2 * sum(exposure.slice(0, k)) + own) / total - 1);
  const value = dot(places, claims) / count;
  const reach =
    Z_90 *
    Math.sqrt(
      dot(
        places.map((place) => place * place),
        exposure,
      ) /
        total /
        count,
    );
  return { value, lower: Math.max(value - reach, -1), upper: Math.min(value + reach, 1) };
}
