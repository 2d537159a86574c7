import { recordReader } from '../../table/records.ts';
import { rulesOf } from '../encoding/acceptance.ts';
import { requestsOf } from '../encoding/encoding.ts';
import { byRole } from '../encoding/observations.ts';
import type { Model } from '../model.ts';
import { BatchScorer } from './batch-scorer.ts';
import { type DriverResult, driverResults } from './drivers.ts';
import { SingleDriver } from './single-driver.ts';

/** Scores drivers given as objects, with the formula's columns as keys. */
export function formulaScorer(
  model: Model,
): (drivers: readonly Readonly<Record<string, unknown>>[], explains: boolean) => DriverResult[] {
  const batchScorer = new BatchScorer(model);
  const rules = rulesOf(model.encoding);
  const requests = requestsOf(model.encoding);
  if (model.options.id) requests.push({ name: model.options.id, use: 'id' });
  const read = recordReader(requests);
  const single = new SingleDriver(batchScorer, rules);
  return (drivers, explains) => {
    const scored = drivers.length === 1 && single.score(drivers[0], explains);
    if (scored) return [scored];
    const block = read(drivers);
    const cells = byRole(block.columns.filter((column) => column.kind !== 'id'));
    const ids = block.columns.find((column) => column.kind === 'id');
    return driverResults(batchScorer, rules, { ...block, cells, ids }, explains);
  };
}
