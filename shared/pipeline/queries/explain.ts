import { InputError } from '../../errors.ts';
import type { DriverExplanation, ExplainedDriver } from '../../evidence/account/explained.ts';
import { distancePlace } from '../../model/distance-column.ts';
import { rulesOf } from '../../model/encoding/acceptance.ts';
import { sliceCells, valuesOf } from '../../model/encoding/cells.ts';
import { type ByRole, mapRoles } from '../../model/encoding/observations.ts';
import { BatchScorer } from '../../model/scoring/batch-scorer.ts';
import { type DriverCells, driverResults } from '../../model/scoring/drivers.ts';
import type { ObjectStore } from '../../storage/object-store.ts';
import type { Column } from '../../table/types.ts';
import type { RunInput } from '../contract.ts';
import { type TypedBlock, typedBlocks } from '../workspace/blocks.ts';
import { Workspace } from '../workspace/workspace.ts';
import { MOST_ROWS } from './explain-result.ts';

export interface ExplainInput extends RunInput {
  /** An id or, where the model has none, a row number. */
  readonly driver: string;
}

/** Scores and explains each row of one driver, in an input that has been read for scoring. */
export async function explain(store: ObjectStore, { work, driver }: ExplainInput): Promise<DriverExplanation> {
  const space = new Workspace(store, work);
  const [{ options, columns }, schema, model] = await Promise.all([
    space.get('plan'),
    space.get('schema'),
    space.model(),
  ]);
  const batchScorer = new BatchScorer(model);
  const rules = rulesOf(model.encoding);
  const { response, variables } = model.encoding;
  const place = distancePlace(variables);
  const results: ExplainedDriver[] = [];
  for await (const typed of typedBlocks(space, schema)) {
    for (let row = 0; row < typed.block.rows; row++) {
      if ((typed.ids?.textAt(row) ?? String(typed.entry.rowsBefore + row + 1)).trim() !== driver.trim()) continue;
      if (results.length === MOST_ROWS)
        throw new InputError(`Over ${MOST_ROWS} rows have the ${options.id} "${driver}", so it names no one driver.`);
      const own = oneRow(typed, columns.models[0], row);
      const [result] = driverResults(batchScorer, rules, own, true);
      const distance = place >= 0 && 'score' in result ? valuesOf(own.cells.covariates[place])[0] : undefined;
      results.push({ ...result, id: driver, distance });
    }
  }
  if (results.length > 0)
    return { subject: { behaviours: [response.column], distance: variables[place]?.column }, rows: results };
  throw new InputError(
    options.id
      ? `No row has the ${options.id} "${driver}". Give the id exactly as the file has it.`
      : `There is no row "${driver}". The model has no id column, so give a row number from 1 to ${schema.rows}, or --id.`,
  );
}

function oneRow({ block, cells }: TypedBlock, places: ByRole<number>, row: number): DriverCells {
  const own = mapRoles(places, (place) => {
    const column = block.columns[place] as Exclude<Column, { kind: 'id' }>;
    return { ...sliceCells(cells[place], row, row + 1), faultAt: () => column.faultAt(row) };
  });
  const fault = block.malformed.get(row);
  return { rows: 1, cells: own, malformed: new Map(fault ? [[0, fault]] : []) };
}
