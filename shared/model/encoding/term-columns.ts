import { timesEach } from '../../numeric/vectors.ts';
import type { TermLayout } from './encoding.ts';

/** A category's index for each row, or a number's columns. */
export type Encoded = Int32Array | Float64Array[];

/** One of a term's columns, before its categories move it along. Without values it is all 1. */
interface Product {
  readonly offset: number;
  readonly values?: Float64Array;
}

/** Writes one term's columns of the row-major `x`, which must hold zeros there. */
export function fillTerm(x: Float64Array, columns: number, term: TermLayout, encoded: readonly Encoded[]): void {
  if (term.width === 0) return;
  // Categories pick a row's column, or none at a baseline; numbers give the value there.
  let picked: Int32Array | undefined;
  let products: Product[] = [{ offset: term.start, values: undefined }];
  for (let k = 0; k < term.parts.length; k++) {
    const { variable, stride, skipped } = term.parts[k];
    const part = encoded[variable];
    if (part instanceof Int32Array) picked = pickFurther(picked ?? new Int32Array(part.length), part, stride, skipped);
    else products = multiplied(products, part, stride);
  }
  for (let k = 0; k < products.length; k++) {
    const { offset, values } = products[k];
    if (picked) fillPicked(x, columns, products[k], picked);
    else if (values) fillColumn(x, columns, offset, values);
  }
}

function pickFurther(picked: Int32Array, indices: Int32Array, stride: number, skipped: number): Int32Array {
  for (let i = 0; i < picked.length; i++)
    picked[i] = picked[i] < 0 || indices[i] < skipped ? -1 : picked[i] + (indices[i] - skipped) * stride;
  return picked;
}

/** Loops, as flatMap alone takes longer than scoring one driver. */
function multiplied(earlier: readonly Product[], factors: readonly Float64Array[], stride: number): Product[] {
  const products: Product[] = [];
  for (let j = 0; j < earlier.length; j++) {
    const { offset, values } = earlier[j];
    for (let k = 0; k < factors.length; k++)
      products.push({ offset: offset + k * stride, values: values ? timesEach(values, factors[k]) : factors[k] });
  }
  return products;
}

export function fillOnes(x: Float64Array, columns: number): void {
  for (let at = 0; at < x.length; at += columns) x[at] = 1;
}

export function fillColumn(x: Float64Array, columns: number, offset: number, values: Float64Array): void {
  for (let i = 0, at = offset; i < values.length; i++, at += columns) x[at] = values[i];
}

/** Writes each row's value, or 1, as many columns past `offset` as the row has picked. */
function fillPicked(x: Float64Array, columns: number, { offset, values }: Product, picked: Int32Array): void {
  for (let i = 0; i < picked.length; i++)
    if (picked[i] >= 0) x[i * columns + offset + picked[i]] = values ? values[i] : 1;
}
