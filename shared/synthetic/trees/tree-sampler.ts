import { InputError } from '../../errors.ts';
import { formatCount } from '../../evidence/report/numbers.ts';
import type { Random } from '../../numeric/random.ts';
import { rowsWhere } from '../../numeric/row-lists.ts';
import { joinArrays } from '../../numeric/vectors.ts';
import { quoted } from '../../table/names.ts';
import { codeGroups, withEvenCodes } from '../codes.ts';
import { findRelations, type Relation, type Relations } from '../relations.ts';
import { takeRows } from '../sampling.ts';
import { type Field, type Table, variablesOf } from '../table.ts';
import { ValueCurve } from '../value-curve.ts';
import { type Balancer, balancers } from './balancing.ts';
import { binsOf, type CodedColumn, codedColumn } from './coded-column.ts';
import { ColumnModel, type Earlier } from './column-model.ts';
import { exchangeUntilValid } from './exchanges.ts';
import type { Smoothing } from './smoothing.ts';
import { findTrends } from './trends.ts';

/** One column to draw, with any that it determines. */
interface Step {
  /** In the table, the drawn one first. */
  readonly columns: readonly number[];
  readonly coded: readonly CodedColumn[];
  readonly model: ColumnModel;
  /** For each of the columns after the first, its place for each place of the first. */
  readonly followers: readonly Int32Array[];
  /** Absent for a code. */
  readonly curve?: ValueCurve;
  /** Those that can first be tested after this step. */
  readonly limits: readonly Relation[];
}

/** Rows exchange values, so they are made in company even when few are wanted. */
const LEAST_BATCH = 1000;

function addColumn(earlier: Earlier, { bins }: CodedColumn, places: Int32Array): void {
  earlier.places.push(places);
  earlier.predictors.push({ ...bins, bins: binsOf(bins, places) });
}

function placesByCode(code: CodedColumn, follower: CodedColumn): Int32Array {
  const byCode = new Int32Array(code.counts.length);
  for (const [row, place] of code.places.entries()) byCode[place] = follower.places[row];
  return byCode;
}

/**
 * Codes come first, those with most values leading: a leaf is too small to share out many values among its rows.
 * Columns that an equation will change come last, so that no other is drawn to suit a value that does not stay.
 */
function drawingOrder(
  fields: readonly Field[],
  coded: readonly CodedColumn[],
  adjusted: readonly number[],
): number[][] {
  const codes = codeGroups(fields).sort(([a], [b]) => coded[b].distinct.length - coded[a].distinct.length);
  const others = [...fields.keys()].filter((j) => !fields[j].code && !adjusted.includes(j));
  return [...codes, ...[...others, ...adjusted].map((j) => [j])];
}

/** Makes rows a column at a time, each from another parent, so that no row descends from any one real row. */
export class TreeSampler {
  readonly relations: Relations;
  readonly warnings: readonly string[];
  readonly #fields: readonly Field[];
  readonly #leastBatch: number;
  readonly #steps: Step[] = [];
  readonly #balancers: readonly Balancer[];
  readonly #random: Random;

  /** The source's rows must be in random order. */
  constructor(source: Table, smoothing: Smoothing, random: Random) {
    const { fields, rows, people } = source;
    const { variables, changes } = withEvenCodes(variablesOf(source), people, smoothing.leastUneven, random);
    [this.#fields, this.#leastBatch, this.#random] = [fields, Math.min(rows, LEAST_BATCH), random];
    this.relations = findRelations(source);
    this.warnings = changes.map(
      ({ name, rows: changed }) =>
        `For privacy, the less common values of ${quoted(name)} were made equally common. ` +
        `Rows changed: ${formatCount(changed)}.`,
    );

    const all = variables.map((variable) => codedColumn(variable, people));
    const curves = new Map<number, ValueCurve>();
    for (const [j, { code }] of fields.entries())
      if (!code) curves.set(j, new ValueCurve(all[j], smoothing.leastGroup));
    this.#balancers = balancers(source, this.relations.equations, curves);
    const groups = drawingOrder(
      fields,
      all,
      this.#balancers.flatMap(({ adjusted }) => adjusted),
    );
    const order = groups.flat();
    const trends = findTrends(
      order.map((j) => all[j]),
      smoothing.caution,
    );
    const earlier: Earlier = { places: [], predictors: [] };
    const lastOf = ({ columns }: Relation): number => order[Math.max(...columns.map((j) => order.indexOf(j)))];
    for (const columns of groups) {
      const [j, coded] = [columns[0], columns.map((each) => all[each])];
      this.#steps.push({
        columns,
        coded,
        model: new ColumnModel(all[j], !curves.has(j), trends[order.indexOf(j)], earlier, smoothing),
        followers: coded.slice(1).map((follower) => placesByCode(all[j], follower)),
        curve: curves.get(j),
        limits: this.relations.limits.filter((limit) => columns.includes(lastOf(limit))),
      });
      for (const column of coded) addColumn(earlier, column, column.places);
    }
  }

  /** The size of each tree, in the order of drawing. */
  get leafCounts(): number[] {
    return this.#steps.map(({ model }) => model.leafCount);
  }

  draw(rows: number): Table {
    const width = this.#fields.length;
    const parts: Float64Array[] = [];
    for (let [made, tried] = [0, 0]; made < rows;) {
      const size = Math.max(rows - made, this.#leastBatch);
      const part = this.#validRows(size).subarray(0, (rows - made) * width);
      parts.push(part);
      made += part.length / width;
      tried += size;
      if (tried > 20 * (made + LEAST_BATCH)) {
        throw new InputError(
          'Hardly any new row obeys all the sums and orders among the columns. Leave out with --drop the columns ' +
            'that follow from others.',
        );
      }
    }
    return { fields: this.#fields, rows, cells: parts.length === 1 ? parts[0] : joinArrays(Float64Array, parts) };
  }

  /** Makes `rows` rows, and returns the cells of those that obey every relation. */
  #validRows(rows: number): Float64Array {
    const width = this.#fields.length;
    const cells = new Float64Array(rows * width);
    const earlier: Earlier = { places: [], predictors: [] };
    for (const step of this.#steps) {
      const places = this.#drawStep(step, earlier, cells);
      addColumn(earlier, step.coded[0], places);
      for (const [k, byCode] of step.followers.entries())
        addColumn(earlier, step.coded[k + 1], takeRows(byCode, 1, places));
    }
    const isValid = (row: number): boolean =>
      this.#balancers.every(({ balance }) => balance(cells, row * width)) &&
      !this.relations.limits.some(({ isBroken }) => isBroken(cells, row * width));
    const valid = rowsWhere(rows, isValid);
    return valid.length === rows ? cells : takeRows(cells, width, valid);
  }

  /** Fills the step's columns of `cells`, and returns the places drawn. */
  #drawStep({ columns, coded, model, followers, curve, limits }: Step, earlier: Earlier, cells: Float64Array) {
    const [width, random] = [this.#fields.length, this.#random];
    const rows = cells.length / width;
    const { places, leaves } = model.draw(earlier, rows, random);
    const values = new Float64Array(rows);
    function give(row: number, from: number): boolean {
      cells[row * width + columns[0]] = values[from];
      for (let k = 1; k < columns.length; k++) {
        cells[row * width + columns[k]] = coded[k].distinct[followers[k - 1][places[from]]] ?? Number.NaN;
      }
      for (const limit of limits) if (limit.isBroken(cells, row * width)) return false;
      return true;
    }
    for (let row = 0; row < rows; row++) {
      values[row] = curve
        ? curve.valueFor(places[row], random.uniform())
        : (coded[0].distinct[places[row]] ?? Number.NaN);
    }
    exchangeUntilValid({ leaves, places, values }, model.leafCount, give, random);
    return places;
  }
}
