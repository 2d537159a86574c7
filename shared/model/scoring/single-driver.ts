import { LIMITS } from '../../table/limits.ts';
import { recordReader } from '../../table/records.ts';
import { type Rule, rangeOf } from '../encoding/acceptance.ts';
import { type Cells, labelsOf } from '../encoding/cells.ts';
import type { CategoryVariable } from '../encoding/encoding.ts';
import { type ByRole, inOrder, mapRoles, type Observations, observationsOf } from '../encoding/observations.ts';
import type { BatchScorer } from './batch-scorer.ts';
import { KEPT, type ScoredDriver, type ScoredRows, scoredDriver } from './drivers.ts';

/** How many spellings of each category are remembered, on average. */
const SPELLINGS = 8;

/** One of the model's columns, for one row. */
interface Field {
  readonly column: string;
  readonly cells: Cells;
  /** Puts the value in `cells`, unless it needs more than a glance. */
  take(value: unknown): boolean;
}

/**
 * A short cut for one driver with plain, acceptable values. It keeps its arrays from call to call, as making them takes
 * as long as scoring. Whatever it declines goes the general way, which alone reads text and rejects.
 */
export class SingleDriver {
  private readonly fields: readonly Field[];
  private readonly observations: Observations;
  private readonly scoredRows: ScoredRows;

  constructor(batchScorer: BatchScorer, rules: ByRole<Rule>) {
    const fields = {
      response: numberField(rules.response),
      covariates: batchScorer.model.encoding.variables.map((variable, k) =>
        variable.kind === 'category' ? categoryField(variable) : numberField(rules.covariates[k]),
      ),
    };
    this.fields = inOrder(fields);
    this.observations = observationsOf(mapRoles(fields, ({ cells }) => cells));
    this.scoredRows = { batchScorer, batch: batchScorer.blank(1, KEPT), observed: this.observations.response };
  }

  score(driver: Readonly<Record<string, unknown>>, explains: boolean): ScoredDriver | undefined {
    const { fields, observations, scoredRows } = this;
    const { batchScorer, batch } = scoredRows;
    for (const field of fields) if (!field.take(ownValue(driver, field.column))) return undefined;
    const idColumn = batchScorer.model.options.id;
    const id = idColumn === undefined ? undefined : plainId(ownValue(driver, idColumn));
    // The id may be under another spelling.
    if (idColumn !== undefined && id === undefined && Object.keys(driver).some((key) => !this.isField(key)))
      return undefined;

    const design = batchScorer.encoder.design(observations);
    batch.flags[0] = 0;
    batchScorer.flag(observations, batch.flags);
    batchScorer.place(design, batch, 0);
    return scoredDriver(scoredRows, 0, id, explains ? design : undefined);
  }

  private isField(key: string): boolean {
    return this.fields.some(({ column }) => column === key);
  }
}

const ownValue = (driver: Readonly<Record<string, unknown>>, key: string): unknown =>
  Object.hasOwn(driver, key) ? driver[key] : undefined;

function plainId(value: unknown): string | undefined {
  if (typeof value === 'string') return value !== '' && value.length <= LIMITS.cellLength ? value : undefined;
  return Number.isSafeInteger(value) ? String(value) : undefined;
}

function numberField(rule: Rule): Field {
  const { column } = rule;
  const [least, most] = rangeOf(rule);
  const values = new Float64Array(1);
  function take(value: unknown): boolean {
    if (typeof value !== 'number' || !(value >= least && value <= most)) return false;
    values[0] = value;
    return true;
  }
  return { column, cells: { kind: 'number', values }, take };
}

function categoryField({ column, categories }: CategoryVariable): Field {
  const known = new Set(categories.map(({ key }) => key));
  const keys = [''];
  const read = recordReader([{ name: column, use: 'label', keys: [...known] }]);
  const keyOf = new Map<unknown, string>();
  function take(value: unknown): boolean {
    let key = keyOf.get(value);
    if (key === undefined) {
      if (typeof value === 'object' || keyOf.size >= SPELLINGS * known.size) return false;
      [key] = labelsOf(read([{ [column]: value }]).columns[0]).keys;
      if (!known.has(key)) return false;
      keyOf.set(value, key);
    }
    keys[0] = key;
    return true;
  }
  return { column, cells: { kind: 'label', codes: new Int32Array(1), keys, labels: keys }, take };
}
