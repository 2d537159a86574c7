import { rowsWhere } from '../../numeric/row-lists.ts';
import type { Equation } from '../equations.ts';
import { moments } from '../summaries.ts';
import { columnOf, LEAST_GROUP, type Table } from '../table.ts';
import type { ValueCurve } from '../value-curve.ts';

/** How new rows are made to obey one equation. */
export interface Balancer {
  /** The columns that it changes. */
  readonly adjusted: readonly number[];
  /** For the row that starts at `at`. Says whether that was possible. */
  balance(cells: Float64Array, at: number): boolean;
}

interface Part {
  readonly j: number;
  readonly slope: number;
  readonly spread: number;
  readonly curve: ValueCurve;
}

/**
 * Shares are scaled to their total, so that zeros stay zeros. In any other equation, the column that varies most is
 * worked out from the rest.
 */
function balancerFor(source: Table, { columns, excess, isBroken }: Equation, free: readonly Part[]): Balancer {
  if (free.length === 0) return { adjusted: [], balance: (cells, at) => !isBroken(cells, at) };
  const largestBy = (some: readonly Part[], size: (part: Part) => number): Part =>
    some.reduce((a, b) => (Math.abs(b.slope * size(b)) > Math.abs(a.slope * size(a)) ? b : a));
  const areShares = free.every(({ slope, curve }) => slope * free[0].slope > 0 && curve.low >= 0);
  const parts = areShares ? free : [largestBy(free, ({ spread }) => spread)];
  const isEmpty = (cells: Float64Array, at: number): boolean => columns.every((j) => cells[at + j] === 0);
  const empty = rowsWhere(source.rows, (row) => isEmpty(source.cells, row * source.fields.length));

  function balance(cells: Float64Array, at: number): boolean {
    if (Number.isNaN(excess(cells, at)) || (empty.length >= LEAST_GROUP && isEmpty(cells, at))) return true;
    const total = parts.reduce((sum, { j, slope }) => sum + slope * cells[at + j], 0);
    if (parts.length > 1 && total !== 0) {
      const factor = 1 - excess(cells, at) / total;
      for (const { j, curve } of parts) cells[at + j] = curve.settle(cells[at + j] * factor);
    }
    const { j, slope, curve } = largestBy(parts, (part) => cells[at + part.j]);
    cells[at + j] = curve.settle(cells[at + j] - excess(cells, at) / slope);
    const isInRange = (part: Part): boolean =>
      cells[at + part.j] >= part.curve.low && cells[at + part.j] <= part.curve.high;
    return !isBroken(cells, at) && parts.every(isInRange);
  }
  return { adjusted: parts.map(({ j }) => j), balance };
}

/** To be applied in order. None changes a code, which has no curve, or a column of an earlier equation. */
export function balancers(source: Table, equations: readonly Equation[], curves: Map<number, ValueCurve>): Balancer[] {
  function inOrder(ordered: readonly Equation[]): Balancer[] {
    const free = new Map(curves);
    return ordered.map((equation) => {
      const parts = equation.columns.flatMap((j, k) => {
        const curve = free.get(j);
        free.delete(j);
        return curve ? { j, slope: equation.slopes[k], spread: moments(columnOf(source, j)).spread, curve } : [];
      });
      return balancerFor(source, equation, parts);
    });
  }
  // Short equations go first where they can, so that a subtotal keeps its distribution and its parts are scaled to it.
  const shortFirst = inOrder(equations.toSorted((a, b) => a.columns.length - b.columns.length));
  return shortFirst.every(({ adjusted }) => adjusted.length > 0) ? shortFirst : inOrder(equations);
}
