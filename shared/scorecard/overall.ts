import * as z from 'zod';
import { LEVEL_COUNT } from '../config/levels.ts';
import { mapped } from '../config/transforms.ts';
import { naturalSpline } from '../model/encoding/spline.ts';
import { fillColumn } from '../model/encoding/term-columns.ts';
import { QuantileRanker } from '../model/scoring/quantile-ranker.ts';
import { Standings } from '../model/scoring/standings.ts';
import { logistic } from '../numeric/logistic.ts';
import { timesEach } from '../numeric/vectors.ts';
import type { Design } from '../quantile/whitening.ts';
import { normalScoresOf, percentileAt, spreadWithTie } from './normal-scores.ts';

// An average of percentiles is no percentile: it bunches in the middle, and more so at some distances than at others.
// So the weighted mean of the behaviours' normal scores is ranked again, among drivers who drove as far.

export const Overall = z.object({
  /** Of a natural spline of the log of the distance. */
  knots: z.array(z.number()).min(1),
  /** For each level, the quantile of the mean among drivers who did anything: an intercept, then the spline's. */
  coefficients: z.array(z.array(z.number())).length(LEVEL_COUNT),
  /** The log odds of having done nothing at all: an intercept, and a slope on the log of the distance. */
  spotless: z.tuple([z.number(), z.number()]).optional(),
});
export type Overall = z.infer<typeof Overall>;

/** What some drivers' behaviours come to. */
export interface Means {
  readonly distances: Float64Array;
  /** The weighted mean of the behaviours' normal scores. */
  readonly means: Float64Array;
  /** 1 for a driver with none of any behaviour. All such drivers tie. */
  readonly isSpotless: Float64Array;
}

export interface Ranks {
  readonly standings: Standings;
  /** Normal scores, of spread 1 at every distance. */
  readonly z: Float64Array;
}

/** Drivers with the same counts have means on one curve, which a spline follows only this closely. They tie. */
const TIE = 0.02;
/** Keeps a place for those who did something, at distances too short for training to have seen any. */
const MOST_TIED = 0.98;

export function overallDesign(
  knots: readonly number[],
  { distances, means }: Pick<Means, 'distances' | 'means'>,
): Design {
  const columns = knots.length;
  const x = new Float64Array(columns * means.length).fill(1);
  // Past the distances that were seen, a spline would go on in a line, and the quantiles would cross.
  const logs = mapped(distances, (distance) => Math.min(Math.max(Math.log(distance), knots[0]), knots[columns - 1]));
  for (const [j, values] of naturalSpline(knots)(logs).entries()) fillColumn(x, columns, j + 1, values);
  return { x, y: means, columns };
}

export class OverallRanker {
  private readonly overall: Overall;
  private readonly ranker: QuantileRanker;

  constructor(overall: Overall) {
    this.overall = overall;
    this.ranker = new QuantileRanker(overall.coefficients, { scoreRule: 'midrank', tolerance: TIE });
  }

  rank(drivers: Means): Ranks {
    const { knots, spotless } = this.overall;
    const rows = drivers.means.length;
    const standings = this.ranker.rank(overallDesign(knots, drivers), new Standings(rows, [], false).withShares());
    const tied = spotless
      ? mapped(drivers.distances, (distance) =>
          Math.min(logistic(spotless[0] + spotless[1] * Math.log(distance)), MOST_TIED),
        )
      : new Float64Array(rows);
    placeOverTies(standings, tied, drivers.isSpotless);
    const z = normalScoresOf(sharesOf(standings));
    return {
      standings,
      z: timesEach(
        z,
        mapped(tied, (share) => 1 / spreadWithTie(share)),
      ),
    };
  }
}

/** From ranks among the drivers who did anything to ranks among all, of whom the share `tied` did nothing. */
function placeOverTies(standings: Standings, tied: Float64Array, isSpotless: Float64Array): void {
  const { under, upTo } = sharesOf(standings);
  for (let i = 0; i < tied.length; i++) {
    const share = tied[i] + ((1 - tied[i]) * (under[i] + upTo[i])) / 2;
    under[i] = isSpotless[i] ? 0 : share;
    upTo[i] = isSpotless[i] ? tied[i] : share;
    standings.score[i] = percentileAt((under[i] + upTo[i]) / 2);
    standings.below[i] = Math.min(100 * under[i], LEVEL_COUNT);
    standings.upTo[i] = Math.min(100 * upTo[i], LEVEL_COUNT);
  }
}

export function sharesOf({ shares }: Standings): NonNullable<Standings['shares']> {
  if (!shares) throw new Error('The rows were ranked without their shares.');
  return shares;
}
