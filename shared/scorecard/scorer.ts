import { InputError } from '../errors.ts';
import type { DriverResult } from '../model/scoring/drivers.ts';
import { formulaScorer } from '../model/scoring/scorer.ts';
import { cardScorer, type ScorecardResult } from './card-results.ts';
import { isScorecard, parseStoredModel } from './scorecard.ts';

export type { DriverResult, RejectedDriver, ScoredDriver } from '../model/scoring/drivers.ts';
export type { Explanation } from '../model/scoring/explanation.ts';
export type { ScorecardDriver, ScorecardResult, UnscoredDriver } from './card-results.ts';

export interface ScoreOptions {
  /** @default true */
  readonly explain?: boolean;
}

export interface Scorer<Result = DriverResult> {
  /** One result for each driver, in order. A driver is an object with the model's columns as keys. */
  score(drivers: readonly Readonly<Record<string, unknown>>[], options?: ScoreOptions): Result[];
}

/**
 * Scores as a batch run does, from model.json alone: its text, or the same parsed. Works in a browser. For a
 * scorecard, ask for `createScorer<ScorecardResult>`.
 */
export function createScorer<Result extends DriverResult | ScorecardResult = DriverResult>(
  modelJson: unknown,
): Scorer<Result> {
  const model = parseStoredModel(modelJson);
  const score = isScorecard(model) ? cardScorer(model) : formulaScorer(model);
  return {
    score(drivers, options) {
      checkDrivers(drivers);
      return score(drivers, options?.explain ?? true) as Result[];
    },
  };
}

function checkDrivers(drivers: unknown): void {
  if (!Array.isArray(drivers)) throw new InputError('Give the drivers as a list, as in score([driver]).');
  for (let k = 0; k < drivers.length; k++) {
    if (typeof drivers[k] !== 'object' || drivers[k] === null || Array.isArray(drivers[k]))
      throw new InputError(`Driver ${k + 1} must be an object, with the model's columns as its keys.`);
  }
}
