import { takeCodes, takeValues } from '../../numeric/row-lists.ts';
import { joinArrays } from '../../numeric/vectors.ts';
import type { LabelColumn, NumberColumn } from '../../table/types.ts';

export type NumberCells = Pick<NumberColumn, 'kind' | 'values'>;
export type LabelCells = Pick<LabelColumn, 'kind' | 'codes' | 'keys' | 'labels'>;

/** A column's content, without the way back to its file. */
export type Cells = NumberCells | LabelCells;

export function valuesOf(cells: { readonly kind: string }): Float64Array {
  if (cells.kind !== 'number') throw new Error(`Expected a number column, not a ${cells.kind} column.`);
  return (cells as NumberCells).values;
}

export function labelsOf(cells: { readonly kind: string }): LabelCells {
  if (cells.kind !== 'label') throw new Error(`Expected a label column, not a ${cells.kind} column.`);
  return cells as LabelCells;
}

export const lengthOf = (cells: Cells): number => (cells.kind === 'number' ? cells.values : cells.codes).length;

export function takeCells(cells: Cells, rows: ArrayLike<number>): Cells {
  if (cells.kind === 'number') return { kind: 'number', values: takeValues(cells.values, rows) };
  return { kind: 'label', codes: takeCodes(cells.codes, rows), keys: cells.keys, labels: cells.labels };
}

export function sliceCells(cells: Cells, start: number, end: number): Cells {
  if (cells.kind === 'number') return { kind: 'number', values: cells.values.subarray(start, end) };
  return { kind: 'label', codes: cells.codes.subarray(start, end), keys: cells.keys, labels: cells.labels };
}

/** One column from several of the same kind. */
export function joinCells(parts: readonly Cells[]): Cells {
  if (parts[0].kind === 'number') return { kind: 'number', values: joinArrays(Float64Array, parts.map(valuesOf)) };
  const labels: string[] = [];
  const codeOf = new Map<string, number>();
  const codes = parts.map(labelsOf).map((part) => {
    const recoded = Int32Array.from(part.keys, (key, k) => {
      const code = codeOf.get(key) ?? codeOf.size;
      codeOf.set(key, code);
      labels[code] = firstSpelling(labels[code], part.labels[k]);
      return code;
    });
    return takeCodes(recoded, part.codes);
  });
  return { kind: 'label', codes: joinArrays(Int32Array, codes), keys: [...codeOf.keys()], labels };
}

/** The spelling that sorts first, so that the one shown does not depend on the order of the rows. */
export const firstSpelling = (known: string | undefined, other: string): string =>
  known !== undefined && known < other ? known : other;

/** Numbers in their order, then text in its order. */
export function compareKeys(a: string, b: string): number {
  const [x, y] = [Number(a), Number(b)];
  if (Number.isFinite(x) !== Number.isFinite(y)) return Number.isFinite(x) ? -1 : 1;
  return x - y || (a < b ? -1 : Number(a > b));
}
