import { type Rule, rulesOf } from '../model/encoding/acceptance.ts';
import { type ByRole, type Observations, observationsOf, takeObservations } from '../model/encoding/observations.ts';
import { BatchScorer, type ScoredBatch } from '../model/scoring/batch-scorer.ts';
import { KEPT } from '../model/scoring/drivers.ts';
import { takeValues } from '../numeric/row-lists.ts';
import { plusScaled, sum } from '../numeric/vectors.ts';
import { normalScoresOf } from './normal-scores.ts';
import { type Means, sharesOf } from './overall.ts';
import type { Scorecard } from './scorecard.ts';
import { type CardRows, distancesIn, type Screening, screen } from './screening.ts';

export interface ScoredBehaviour {
  readonly rows: Observations;
  readonly batch: ScoredBatch;
  readonly z: Float64Array;
}

/** Every array has one value for each accepted row. */
export interface Measured extends Screening, Means {
  readonly behaviours: readonly ScoredBehaviour[];
}

/** Scores drivers on each behaviour, and takes the weighted mean of their normal scores. */
export class BehaviourScorer {
  readonly scorers: readonly BatchScorer[];
  private readonly rules: readonly ByRole<Rule>[];
  private readonly shares: readonly number[];
  private readonly minimumDistance?: number;

  constructor(behaviours: Scorecard['behaviours'], minimumDistance?: number) {
    const total = sum(behaviours.map(({ weight }) => weight));
    this.scorers = behaviours.map(({ model }) => new BatchScorer(model));
    this.rules = behaviours.map(({ model }) => rulesOf(model.encoding));
    this.shares = behaviours.map(({ weight }) => weight / total);
    this.minimumDistance = minimumDistance;
  }

  screen(drivers: CardRows): Screening {
    return screen(this.rules, drivers, this.minimumDistance);
  }

  /** `isReported` asks also for what only the window that is reported on needs: peers' quantiles, losses, flags and intervals. */
  measure(drivers: CardRows, isReported = false): Measured {
    const screening = this.screen(drivers);
    const { accepted } = screening;
    const behaviours = this.scorers.map((scorer, k): ScoredBehaviour => {
      const rows = takeObservations(observationsOf(drivers.cells[k]), accepted);
      const batch = isReported ? scorer.score(rows, KEPT, true, true) : scorer.sharesAlone(rows);
      return { rows, batch, z: normalScoresOf(sharesOf(batch.standings)) };
    });
    const isSpotless = new Float64Array(accepted.length).fill(1);
    let means: Float64Array = new Float64Array(accepted.length);
    for (const [k, { rows, z }] of behaviours.entries()) {
      means = plusScaled(means, this.shares[k], z);
      clearActive(isSpotless, rows.response);
    }
    return { ...screening, behaviours, distances: takeValues(distancesIn(drivers), accepted), means, isSpotless };
  }
}

function clearActive(isSpotless: Float64Array, responses: Float64Array): void {
  for (let i = 0; i < responses.length; i++) isSpotless[i] *= +(responses[i] <= 0);
}

/** For each of some rows, its place among the accepted ones, or -1. */
export function placesAmong({ accepted }: Screening, rows: number): Int32Array {
  const places = new Int32Array(rows).fill(-1);
  for (let k = 0; k < accepted.length; k++) places[accepted[k]] = k;
  return places;
}
