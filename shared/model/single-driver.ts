import { LARGEST_VALUE } from '../quantile/whitening.ts';
import { LIMITS } from '../table/limits.ts';
import { recordReader } from '../table/records.ts';
import type { Rule } from './acceptance.ts';
import type { Assessor } from './assessor.ts';
import { type Cells, labelsOf, valuesOf } from './cells.ts';
import { type Assessed, KEPT, type ScoredDriver, scoredDriver } from './drivers.ts';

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
  private readonly cells: readonly Cells[];
  private readonly assessed: Assessed;

  constructor(assessor: Assessor, rules: readonly Rule[]) {
    this.fields = rules.map(({ column, least, known }) =>
      known ? categoryField(column, known) : numberField(column, least),
    );
    this.cells = this.fields.map(({ cells }) => cells);
    this.assessed = { assessor, assessment: assessor.blank(1, KEPT), observed: valuesOf(this.cells[0]) };
  }

  score(driver: Readonly<Record<string, unknown>>, explains: boolean): ScoredDriver | undefined {
    const { fields, cells, assessed } = this;
    const { assessor, assessment } = assessed;
    for (const field of fields) if (!field.take(ownValue(driver, field.column))) return undefined;
    const idColumn = assessor.model.options.id;
    const id = idColumn === undefined ? undefined : plainId(ownValue(driver, idColumn));
    // The id may be under another spelling.
    if (idColumn !== undefined && id === undefined && Object.keys(driver).some((key) => !this.isField(key)))
      return undefined;

    const design = assessor.encoder.design(cells);
    assessment.flags[0] = 0;
    assessor.flag(cells, assessment.flags);
    assessor.place(design, assessment, 0);
    return scoredDriver(assessed, 0, id, explains ? design : undefined);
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

function numberField(column: string, least: number): Field {
  const values = new Float64Array(1);
  function take(value: unknown): boolean {
    if (typeof value !== 'number' || !(value >= least && Math.abs(value) <= LARGEST_VALUE)) return false;
    values[0] = value;
    return true;
  }
  return { column, cells: { kind: 'number', values }, take };
}

function categoryField(column: string, known: ReadonlySet<string>): Field {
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
