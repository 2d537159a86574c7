import { decileOf } from '../../config/levels.ts';
import { accept, rulesOf } from '../../model/encoding/acceptance.ts';
import type { CategoryVariable } from '../../model/encoding/encoding.ts';
import { cellsOf, type Observations, takeObservations } from '../../model/encoding/observations.ts';
import type { Model } from '../../model/model.ts';
import { BatchScorer, shiftLeveragesOf } from '../../model/scoring/batch-scorer.ts';
import type { Standings } from '../../model/scoring/standings.ts';
import { sum } from '../../numeric/vectors.ts';
import { tallyScores } from '../calibration.ts';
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
  readonly drift?: Drift;
}

/** The scores of some rows, with 0 for those that were not `accepted`. */
export function scoresOrZero(rows: number, accepted: Int32Array, { score }: Standings): Int32Array {
  const scores = new Int32Array(rows);
  for (let k = 0; k < accepted.length; k++) scores[accepted[k]] = score[k];
  return scores;
}

/** Scores the same drivers with two models, a part of the `rows` at a time. */
export class ModelComparer {
  private readonly before: BatchScorer;
  private readonly after: BatchScorer;
  private readonly rows: number;
  private readonly migration = new Migration();
  private tally?: Tally;

  constructor(before: Model, after: Model, rows: number) {
    [this.before, this.after, this.rows] = [new BatchScorer(before), new BatchScorer(after), rows];
  }

  /** Takes the same rows, as each model reads them. */
  add(before: Observations, after: Observations): this {
    const { usable, standings, scores } = scoreUsable(this.before, before);
    this.migration.add(scores, scoreUsable(this.after, after).scores);
    const tally = {
      scores: tallyScores(standings),
      drift: tallyDrift(this.before.model, usable, standings, this.rows),
    };
    this.tally = this.tally ? mergeTallies(this.tally, tally) : tally;
    return this;
  }

  compare(driftLimit: number): Comparison {
    const { before, after, tally } = this;
    return {
      ...this.migration.compare(before.model, after.model),
      drift: tally && driftOf(before.model, tally, driftLimit),
    };
  }
}

function scoreUsable(
  scorer: BatchScorer,
  { response, covariates }: Observations,
): { usable: Observations; standings: Standings; scores: Int32Array } {
  const { accepted } = accept(rulesOf(scorer.model.encoding), cellsOf({ response, covariates }), response.length);
  const usable = takeObservations({ response, covariates }, accepted);
  const { standings } = scorer.score(usable, []);
  return { usable, standings, scores: scoresOrZero(response.length, accepted, standings) };
}

/** Counts pairs of scores, a part of the rows at a time. */
export class Migration {
  private readonly pairs = new Float64Array(100 * 100);

  add(before: Int32Array, after: Int32Array): void {
    for (let i = 0; i < before.length; i++) this.pairs[100 * before[i] + after[i]]++;
  }

  compare(before: Model, after: Model): Comparison {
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
    return {
      rows,
      onlyBefore,
      onlyAfter,
      meanChange: totals.change / (rows || 1),
      meanAbsoluteChange: totals.absolute / (rows || 1),
      maxChange,
      movedOver10: totals.far / (rows || 1),
      // A score's standard error is 100 sqrt(tau (1 - tau) leverage); its mean size over the levels is this.
      expectedChange: 100 * Math.sqrt(Math.PI / 32) * Math.sqrt(meanLeverage(before) + meanLeverage(after)),
      migration,
    };
  }
}

/** A category's shift counts as its credibility squared, and as half a column, since a mean varies less than quantiles. */
function meanLeverage({ coefficients, encoding, training }: Model): number {
  const squares = shiftLeveragesOf(encoding).flatMap(({ variable, leverages }) =>
    (encoding.variables[variable] as CategoryVariable).categories.map(({ rows }, k) => (rows * leverages[k + 1]) ** 2),
  );
  return (coefficients[0].length + sum(squares) / 2) / training.rows;
}
