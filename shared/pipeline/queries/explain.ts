import { InputError } from '../../errors.ts';
import type { DriverExplanation, ExplainedDriver, Subject } from '../../evidence/account/explained.ts';
import { distancePlace } from '../../model/distance-column.ts';
import { rulesOf } from '../../model/encoding/acceptance.ts';
import { sliceCells, valuesOf } from '../../model/encoding/cells.ts';
import { type ByRole, mapRoles } from '../../model/encoding/observations.ts';
import type { Model } from '../../model/model.ts';
import { BatchScorer } from '../../model/scoring/batch-scorer.ts';
import { type DriverCells, driverResults } from '../../model/scoring/drivers.ts';
import { cardResults } from '../../scorecard/card-results.ts';
import { CardScorer } from '../../scorecard/card-scorer.ts';
import { isScorecard, type Scorecard } from '../../scorecard/scorecard.ts';
import type { CardRows } from '../../scorecard/screening.ts';
import type { ObjectStore } from '../../storage/object-store.ts';
import { isoDay } from '../../table/times/days.ts';
import type { Column } from '../../table/types.ts';
import type { ColumnPlan } from '../column-plan.ts';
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
  const [{ options, columns, join }, schema, model] = await Promise.all([
    space.get('plan'),
    space.get('schema'),
    space.model(),
  ]);
  const { subject, explainRow } = isScorecard(model) ? cardExplainer(model, columns) : formulaExplainer(model, columns);
  const windows = join && (await space.get('trips')).windows;
  const period = windows && { from: isoDay(windows.current[0]), to: isoDay(windows.current[1]) };
  const rows: ExplainedDriver[] = [];
  for await (const typed of typedBlocks(space, schema)) {
    for (let row = 0; row < typed.block.rows; row++) {
      if ((typed.ids?.textAt(row) ?? String(typed.entry.rowsBefore + row + 1)).trim() !== driver.trim()) continue;
      if (rows.length === MOST_ROWS)
        throw new InputError(`Over ${MOST_ROWS} rows have the ${options.id} "${driver}", so it names no one driver.`);
      rows.push({ ...explainRow(typed, row), id: driver });
    }
  }
  if (rows.length > 0) return { subject: { ...subject, period }, rows };
  throw new InputError(
    options.id
      ? `No row has the ${options.id} "${driver}". Give the id exactly as the file has it.`
      : `There is no row "${driver}". The model has no id column, so give a row number from 1 to ${schema.rows}, or --id.`,
  );
}

interface Explainer {
  readonly subject: Subject;
  explainRow(typed: TypedBlock, row: number): ExplainedDriver;
}

function formulaExplainer(model: Model, { models: [places] }: ColumnPlan): Explainer {
  const batchScorer = new BatchScorer(model);
  const rules = rulesOf(model.encoding);
  const { response, variables } = model.encoding;
  const place = distancePlace(variables);
  return {
    subject: { behaviours: [response.column], distance: variables[place]?.column },
    explainRow(typed, row) {
      const own = oneRow(typed, places, row);
      const [result] = driverResults(batchScorer, rules, own, true);
      return {
        ...result,
        distance: place >= 0 && 'score' in result ? valuesOf(own.cells.covariates[place])[0] : undefined,
      };
    },
  };
}

function cardExplainer(card: Scorecard, columns: ColumnPlan): Explainer {
  const scorer = new CardScorer(card);
  const { distance, minimumDistance } = card.options;
  return {
    subject: { behaviours: card.behaviours.map(({ column }) => column), distance, minimumDistance },
    explainRow(typed, row) {
      const over = (period: readonly ByRole<number>[]): CardRows => {
        const parts = period.map((places) => oneRow(typed, places, row));
        return { ...parts[0], cells: parts.map(({ cells }) => cells) };
      };
      const previous = columns.card?.previous && over(columns.card.previous);
      return cardResults(scorer, { current: over(columns.models), previous, idAt: () => undefined }, true)[0];
    },
  };
}

function oneRow({ block, cells }: TypedBlock, places: ByRole<number>, row: number): DriverCells {
  const own = mapRoles(places, (place) => {
    const column = block.columns[place] as Exclude<Column, { kind: 'id' }>;
    return { ...sliceCells(cells[place], row, row + 1), faultAt: () => column.faultAt(row) };
  });
  const fault = block.malformed.get(row);
  return { rows: 1, cells: own, malformed: new Map(fault ? [[0, fault]] : []) };
}
