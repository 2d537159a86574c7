import { recordReader } from '../table/records.ts';
import { rulesOf } from './acceptance.ts';
import { Assessor } from './assessor.ts';
import { type DriverResult, driverResults } from './drivers.ts';
import { requestsOf } from './encoding.ts';
import { parseModel } from './model.ts';

export type { DriverResult, RejectedDriver, ScoredDriver } from './drivers.ts';
export type { Explanation } from './explanation.ts';

export interface ScoreOptions {
  /** @default true */
  readonly explain?: boolean;
}

export interface Scorer {
  /** One result for each driver, in order. A driver is an object with the formula's columns as keys. */
  score(drivers: readonly Readonly<Record<string, unknown>>[], options?: ScoreOptions): DriverResult[];
}

/** Scores as a batch run does, from model.json alone: its text, or the same parsed. Works in a browser. */
export function createScorer(modelJson: unknown): Scorer {
  const model = parseModel(modelJson);
  const assessor = new Assessor(model);
  const rules = rulesOf(model.encoding);
  const requests = requestsOf(model.encoding);
  if (model.options.id) requests.push({ name: model.options.id, use: 'id' });
  const read = recordReader(requests, { percent: model.options.percent });
  return {
    score: (drivers, options) =>
      driverResults(assessor, rules, read(drivers), options?.explain ?? true),
  };
}
