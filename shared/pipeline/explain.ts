import { InputError } from '../errors.ts';
import { rulesOf } from '../model/acceptance.ts';
import { Assessor } from '../model/assessor.ts';
import { sliceCells } from '../model/cells.ts';
import { type DriverResult, driverResults } from '../model/drivers.ts';
import type { ObjectStore } from '../storage/object-store.ts';
import type { Block, Column } from '../table/types.ts';
import { type TypedBlock, typedBlocks } from './blocks.ts';
import type { RunInput } from './contract.ts';
import { Workspace } from './workspace.ts';

export interface ExplainInput extends RunInput {
  /** An id or, where the model has none, a row number. */
  readonly driver: string;
}

const MOST_ROWS = 100;

/** Scores and explains each row of one driver, in an input that has been read for scoring. */
export async function explain(store: ObjectStore, { work, driver }: ExplainInput): Promise<DriverResult[]> {
  const space = new Workspace(store, work);
  const [{ options }, agreement, model] = await Promise.all([space.get('plan'), space.get('agreement'), space.model()]);
  const assessor = new Assessor(model);
  const rules = rulesOf(model.encoding);
  const results: DriverResult[] = [];
  for await (const typed of typedBlocks(space, agreement)) {
    for (let row = 0; row < typed.block.rows; row++) {
      if ((typed.ids?.textAt(row) ?? String(typed.entry.rowsBefore + row + 1)).trim() !== driver.trim()) continue;
      if (results.length === MOST_ROWS)
        throw new InputError(`Over ${MOST_ROWS} rows have the ${options.id} "${driver}", so it names no one driver.`);
      results.push({ ...driverResults(assessor, rules, oneRow(typed, row, rules.length), true)[0], id: driver });
    }
  }
  if (results.length > 0) return results;
  throw new InputError(
    options.id
      ? `No row has the ${options.id} "${driver}". Give the id exactly as the file has it.`
      : `There is no row "${driver}". The model has no id column, so give a row number from 1 to ${agreement.rows}, or --id.`,
  );
}

function oneRow({ block, cells }: TypedBlock, row: number, count: number): Block {
  const columns = cells.slice(0, count).map((column, k) => {
    const own = block.columns[k] as Exclude<Column, { kind: 'id' }>;
    return { ...sliceCells(column, row, row + 1), faultAt: () => own.faultAt(row) };
  });
  const fault = block.malformed.get(row);
  return { rows: 1, columns, malformed: new Map(fault ? [[0, fault]] : []) };
}
