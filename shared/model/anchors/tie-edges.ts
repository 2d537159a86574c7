import { LEVEL_COUNT, PERCENTILES } from '../../config/levels.ts';
import type { Standings } from '../scoring/standings.ts';

/** An edge matters when missing it could add this much to the mean squared error of the scores. */
const MATERIAL_MSE = 0.03;
const STANDARD_ERRORS = 3;

/**
 * The percentiles round each level where many drivers start or stop tying with their quantile.
 *
 * Two anchors on one plateau give every level between them exactly, but one just off it breaks every tie between, and
 * moves those drivers by half the plateau's length. A sample shows only roughly where a plateau ends, so all the
 * levels where it might end must be fitted. `leverage` is the coefficients per sampled row.
 */
export function tieEdges({ below, upTo }: Standings, weights: Float64Array | undefined, leverage: number): number[] {
  // Entry k is for the edge between percentiles k and k + 1.
  const stakes = new Float64Array(LEVEL_COUNT + 1);
  const total = addStakes(stakes, below, upTo, weights);
  const edges = [...stakes.keys()].filter((edge) => stakes[edge] > MATERIAL_MSE * total);
  const reach = (edge: number): number => 1 + STANDARD_ERRORS * Math.sqrt(leverage * (edge + 0.5) * (99.5 - edge));
  return PERCENTILES.filter((percentile) =>
    edges.some((edge) => Math.abs(percentile - edge - 0.5) <= reach(edge) + 0.5),
  );
}

/** Returns the rows' total weight. */
function addStakes(stakes: Float64Array, below: Uint8Array, upTo: Uint8Array, weights?: Float64Array): number {
  let total = 0;
  for (let i = 0; i < below.length; i++) {
    const weight = weights ? weights[i] : 1;
    total += weight;
    if (upTo[i] <= below[i] + 1) continue;
    const stake = weight * ((upTo[i] - below[i] - 1) / 2) ** 2;
    stakes[below[i]] += stake;
    stakes[upTo[i]] += stake;
  }
  return total;
}
