import { decileOf } from '../../config/levels.ts';
import { accept, rulesOf } from '../../model/encoding/acceptance.ts';
import { Encoder } from '../../model/encoding/encoder.ts';
import { cellsOf, type Observations, takeObservations } from '../../model/encoding/observations.ts';
import type { Model } from '../../model/model.ts';
import { rankerOf } from '../../model/scoring/quantile-ranker.ts';
import { Standings } from '../../model/scoring/standings.ts';
import { calibrationOf, tallyScores } from '../calibration.ts';
import { mergeTallies, type Tally } from '../tally.ts';
import { type Drift, driftOf, tallyDrift } from './drift.ts';

/** How the same drivers' scores move from one model to another. */
export interface Comparison {
  /** Rows that both models score, and those that only one does. */
  readonly rows: number;
  readonly onlyBefore: number;
  readonly onlyAfter: number;
  readonly meanChange: number;
  readonly meanAbsoluteChange: number;
  readonly maxChange: number;
  /** The share that moves by more than 10 points. */
  readonly movedOver10: number;
  /** The mean absolute change that sampling error alone could give two fits of these sizes. */
  readonly expectedChange: number;
  /** Rows by their decile before, then after. */
  readonly migration: readonly (readonly number[])[];
  /** Of these rows, against the first model's training. */
  readonly drift: Drift;
}

/** Some rows under one model. */
export interface Scored {
  /** 0 where the model rejects the row. */
  readonly scores: Int32Array;
  tallies(): Tally;
}

export function scoresOrZero(model: Model, observations: Observations): Scored {
  const scores = new Int32Array(observations.response.length);
  const { accepted } = accept(rulesOf(model.encoding), cellsOf(observations), scores.length);
  const usable = takeObservations({ ...observations, weights: undefined }, accepted);
  const standings = new Standings(accepted.length);
  const ranker = rankerOf(model);
  for (const piece of new Encoder(model.encoding).pieces(usable)) ranker.rank(piece, standings, piece.first);
  accepted.forEach((row, k) => {
    scores[row] = standings.score[k];
  });
  return { scores, tallies: () => ({ scores: tallyScores(standings), drift: tallyDrift(model, usable) }) };
}

/** Counts pairs of scores, a part of the rows at a time. */
export class Migration {
  private readonly pairs = new Float64Array(100 * 100);
  private tallies?: Tally;

  add(before: Scored, after: Scored): void {
    for (let i = 0; i < before.scores.length; i++) this.pairs[100 * before.scores[i] + after.scores[i]]++;
    this.tallies = this.tallies ? mergeTallies(this.tallies, before.tallies()) : before.tallies();
  }

  compare(before: Model, after: Model, leastDrift: number): Comparison {
    const migration = Array.from({ length: 10 }, () => Array<number>(10).fill(0));
    const totals = { rows: 0, onlyBefore: 0, onlyAfter: 0, change: 0, absolute: 0, maxChange: 0, far: 0 };
    this.pairs.forEach((count, at) => {
      const [from, to] = [Math.floor(at / 100), at % 100];
      if (from > 0 && to === 0) totals.onlyBefore += count;
      if (from === 0 && to > 0) totals.onlyAfter += count;
      if (from === 0 || to === 0 || count === 0) return;
      migration[decileOf(from)][decileOf(to)] += count;
      totals.rows += count;
      totals.change += count * (to - from);
      totals.absolute += count * Math.abs(to - from);
      totals.maxChange = Math.max(totals.maxChange, Math.abs(to - from));
      if (Math.abs(to - from) > 10) totals.far += count;
    });
    const { rows, onlyBefore, onlyAfter, maxChange } = totals;
    const leverage = (model: Model): number => model.coefficients[0].length / model.training.rows;
    const calibration = this.tallies ? calibrationOf(this.tallies.scores) : [];
    return {
      rows,
      onlyBefore,
      onlyAfter,
      meanChange: totals.change / (rows || 1),
      meanAbsoluteChange: totals.absolute / (rows || 1),
      maxChange,
      movedOver10: totals.far / (rows || 1),
      // A score's standard error is 100 sqrt(tau (1 - tau) leverage); its mean size over the levels is this.
      expectedChange: 100 * Math.sqrt(Math.PI / 32) * Math.sqrt(leverage(before) + leverage(after)),
      migration,
      drift: driftOf(before, this.tallies?.drift ?? [], calibration, rows + onlyBefore, leastDrift),
    };
  }
}
