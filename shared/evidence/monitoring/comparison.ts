import { decileOf } from '../../config/levels.ts';
import { accept, rulesOf } from '../../model/encoding/acceptance.ts';
import type { CategoryVariable } from '../../model/encoding/encoding.ts';
import { cellsOf, type Observations, takeObservations } from '../../model/encoding/observations.ts';
import type { Model } from '../../model/model.ts';
import { BatchScorer, shiftLeveragesOf } from '../../model/scoring/batch-scorer.ts';
import type { Standings } from '../../model/scoring/standings.ts';
import { sum } from '../../numeric/vectors.ts';
import { type Drift, type DriftTally, driftOf, mergeDriftTallies, tallyDrift } from './drift.ts';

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
  private readonly scorers: readonly BatchScorer[];
  private readonly rows: number;
  private readonly migration = new Migration();
  private tally?: DriftTally;

  constructor(before: Model, after: Model, rows: number) {
    this.scorers = [new BatchScorer(before), new BatchScorer(after)];
    this.rows = rows;
  }

  /** Takes the same rows, as each model reads them. */
  add(...views: [before: Observations, after: Observations]): this {
    const [before, after] = this.scorers.map((scorer, k) => {
      const all = { ...views[k], weights: undefined };
      const { accepted } = accept(rulesOf(scorer.model.encoding), cellsOf(all), all.response.length);
      const usable = takeObservations(all, accepted);
      const { standings } = scorer.score(usable, []);
      return { usable, standings, scores: scoresOrZero(all.response.length, accepted, standings) };
    });
    this.migration.add(before.scores, after.scores);
    const tally = tallyDrift(this.scorers[0].model, before.usable, before.standings, this.rows);
    this.tally = this.tally ? mergeDriftTallies(this.tally, tally) : tally;
    return this;
  }

  compare(driftLimit: number): Comparison {
    const [before, after] = this.scorers.map(({ model }) => model);
    return { ...this.migration.compare(before, after), drift: driftOf(before, this.tally, driftLimit) };
  }
}

/** Counts pairs of scores, a part of the rows at a time. */
export class Migration {
  private readonly pairs = new Float64Array(100 * 100);

  add(before: Int32Array, after: Int32Array): void {
    for (let i = 0; i < before.length; i++) this.pairs[100 * before[i] + after[i]]++;
  }

  compare(before: Model, after: Model): Comparison {
    const migration = Array.from({ length: 10 }, () => Array<number>(10).fill(0));
    const pairs = Array.from(this.pairs, (count, at) => ({ from: Math.floor(at / 100), to: at % 100, count }));
    const both = pairs.filter(({ from, to, count }) => from > 0 && to > 0 && count > 0);
    for (const { from, to, count } of both) migration[decileOf(from)][decileOf(to)] += count;
    const rows = sum(migration.flat());
    const meanOf = (measure: (change: number) => number): number =>
      sum(both.map(({ from, to, count }) => count * measure(to - from))) / (rows || 1);
    return {
      rows,
      onlyBefore: sum(pairs.map(({ from, to, count }) => (from > 0 && to === 0 ? count : 0))),
      onlyAfter: sum(pairs.map(({ from, to, count }) => (from === 0 && to > 0 ? count : 0))),
      meanChange: meanOf((change) => change),
      meanAbsoluteChange: meanOf(Math.abs),
      maxChange: Math.max(0, ...both.map(({ from, to }) => Math.abs(to - from))),
      movedOver10: meanOf((change) => Number(Math.abs(change) > 10)),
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
