import { InputError } from '../../errors.ts';
import { recordReader } from '../../table/records.ts';
import { rulesOf } from '../encoding/acceptance.ts';
import { requestsOf } from '../encoding/encoding.ts';
import { byRole } from '../encoding/observations.ts';
import { parseModel } from '../model.ts';
import { BatchScorer } from './batch-scorer.ts';
import { type DriverResult, driverResults } from './drivers.ts';
import { SingleDriver } from './single-driver.ts';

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
  const batchScorer = new BatchScorer(model);
  const rules = rulesOf(model.encoding);
  const requests = requestsOf(model.encoding);
  if (model.options.id) requests.push({ name: model.options.id, use: 'id' });
  const read = recordReader(requests, { percent: model.options.percent });
  const single = new SingleDriver(batchScorer, rules);
  return {
    score(drivers, options) {
      checkDrivers(drivers);
      const explains = options?.explain ?? true;
      const scored = drivers.length === 1 && single.score(drivers[0], explains);
      if (scored) return [scored];
      const block = read(drivers);
      const cells = byRole(block.columns.filter((column) => column.kind !== 'id'));
      const ids = block.columns.find((column) => column.kind === 'id');
      return driverResults(batchScorer, rules, { ...block, cells, ids }, explains);
    },
  };
}

function checkDrivers(drivers: unknown): void {
  if (!Array.isArray(drivers)) throw new InputError('Give the drivers as a list, as in score([driver]).');
  for (let k = 0; k < drivers.length; k++) {
    if (typeof drivers[k] !== 'object' || drivers[k] === null || Array.isArray(drivers[k]))
      throw new InputError(`Driver ${k + 1} must be an object, with the formula's columns as its keys.`);
  }
}
