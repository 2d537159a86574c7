import type { Formula } from '../../config/formula.ts';
import { TRANSFORMS } from '../../config/transforms.ts';
import type { Variable } from '../../config/variable.ts';
import { placesOutside } from '../../numeric/column-sweeps.ts';
import { rowsBut } from '../../numeric/row-lists.ts';
import { LARGEST_VALUE } from '../../quantile/whitening.ts';
import type { Fault } from '../../table/types.ts';
import type { Cells } from './cells.ts';
import type { EncodedVariable, Encoding } from './encoding.ts';
import { type ByRole, inOrder } from './observations.ts';

export interface Rejection extends Fault {
  readonly row: number;
  readonly column: string;
}

export interface Acceptance {
  /** The usable rows, ascending. */
  readonly accepted: Int32Array;
  /** The others, ascending, each with its first fault. */
  readonly rejections: readonly Rejection[];
}

/** What one column's cells must satisfy. */
export interface Rule {
  readonly column: string;
  readonly least: number;
  readonly outsideDomain: string;
  /** A value outside these is wild. */
  readonly limits?: readonly [number, number];
  /** The only categories allowed, by key. */
  readonly known?: ReadonlySet<string>;
}

export const WILD = 'far beyond every other value in training';

type FaultyCells = Cells & { faultAt?(row: number): Fault };

export function rulesOf(model: Formula | Encoding): ByRole<Rule> {
  const { response, variables } = model;
  const ruleOf = (variable: Variable | EncodedVariable): Rule => ({
    column: variable.column,
    least: TRANSFORMS[variable.transform].least,
    outsideDomain: TRANSFORMS[variable.transform].outsideDomain,
    limits: 'limits' in variable ? variable.limits : undefined,
    known: 'categories' in variable && !variable.coded ? new Set(variable.categories.map(({ key }) => key)) : undefined,
  });
  // Drivers with a response of 0 are the safest, so log keeps them, at the floor.
  const zeroAllowed =
    response.transform === 'log' ? { least: 0, outsideDomain: 'a response under log cannot be negative' } : {};
  // A first stage has no transform to refuse a code such as -1, which would otherwise earn the best score.
  const isAmount = 'stage' in model && model.stage && model.response.least !== undefined;
  const amount = isAmount ? { least: 0, outsideDomain: 'a count or an amount cannot be negative' } : {};
  return { response: { ...ruleOf(response), ...amount, ...zeroAllowed }, covariates: variables.map(ruleOf) };
}

export const weightRule = (column: string): Rule => ({
  column,
  least: 0,
  outsideDomain: 'a weight cannot be negative',
});

export function accept(
  rules: ByRole<Rule>,
  cells: ByRole<FaultyCells>,
  rows: number,
  malformed?: ReadonlyMap<number, Fault>,
): Acceptance {
  const found = new Map<number, Rejection>();
  for (const [row, fault] of malformed ?? []) found.set(row, { row, column: '', ...fault });
  const columns = inOrder(cells);
  inOrder(rules).forEach((rule, k) => {
    for (const row of breaches(rule, columns[k])) {
      if (!found.has(row)) found.set(row, { row, column: rule.column, ...faultOf(rule, columns[k], row) });
    }
  });
  const rejections = [...found.values()].sort((a, b) => a.row - b.row);
  return { accepted: rowsBut(rows, [...found.keys()]), rejections };
}

/** The least and the greatest number that a rule allows. */
export const rangeOf = ({ least, limits: [low, high] = [-LARGEST_VALUE, LARGEST_VALUE] }: Rule): [number, number] => [
  Math.max(least, low),
  high,
];

function breaches(rule: Rule, cells: Cells): number[] {
  const { known } = rule;
  if (cells.kind === 'number') return placesOutside(cells.values, ...rangeOf(rule));
  return rowsNotAllowed(
    cells.codes,
    Uint8Array.from(cells.keys, (key) => Number(known?.has(key) ?? true)),
  );
}

function rowsNotAllowed(codes: Int32Array, allowed: Uint8Array): number[] {
  const rows: number[] = [];
  for (let i = 0; i < codes.length; i++) if (codes[i] < 0 || !allowed[codes[i]]) rows.push(i);
  return rows;
}

function faultOf(rule: Rule, cells: FaultyCells, row: number): Fault {
  if (cells.kind === 'label' && cells.codes[row] >= 0) {
    return { value: cells.labels[cells.codes[row]], reason: 'category not seen in training' };
  }
  if (cells.kind === 'number' && !Number.isNaN(cells.values[row])) {
    const value = cells.values[row];
    return {
      value: String(value),
      reason:
        value < rule.least
          ? rule.outsideDomain
          : Math.abs(value) > LARGEST_VALUE
            ? `larger than ${LARGEST_VALUE} in size`
            : WILD,
    };
  }
  return cells.faultAt?.(row) ?? { value: '', reason: 'missing' };
}
