import { mapped, TRANSFORMS, type TransformName } from '../../config/transforms.ts';
import type { Design } from '../../quantile/whitening.ts';
import { type Cells, labelsOf, valuesOf } from './cells.ts';
import { type EncodedVariable, type Encoding, layoutOf, type TermLayout } from './encoding.ts';
import { type Observations, sliceObservations } from './observations.ts';
import { naturalSpline } from './spline.ts';

/** A category's index for each row, or a number's columns. */
type Encoded = Int32Array | Float64Array[];

/** One of a term's columns, before its categories move it along. Without values it is all 1. */
interface Product {
  readonly offset: number;
  readonly values?: Float64Array;
}

/** A piece of a design of about this many values stays in the processor's cache. */
const PIECE_VALUES = 24_576;

export function transformed(values: Float64Array, transform: TransformName, floor = -Infinity): Float64Array {
  if (transform === 'identity') return values;
  return mapped(values, TRANSFORMS[transform].apply, floor);
}

/** Turns accepted rows into a design. */
export class Encoder {
  readonly encoding: Encoding;
  readonly columns: number;
  readonly terms: readonly TermLayout[];
  private readonly coders: ((cells: Cells) => Encoded)[];

  constructor(encoding: Encoding) {
    const layout = layoutOf(encoding);
    this.encoding = encoding;
    this.columns = layout.columns;
    this.terms = layout.terms;
    this.coders = encoding.variables.map(coderOf);
  }

  /** `x` is where the covariates go, and must be all zeros. */
  design(
    { response, covariates, weights }: Observations,
    x = new Float64Array(response.length * this.columns),
  ): Design {
    const { columns, terms } = this;
    const { transform, floor } = this.encoding.response;
    const encoded = this.coders.map((coder, k) => coder(covariates[k]));
    fillOnes(x, columns);
    for (let k = 0; k < terms.length; k++) fillTerm(x, columns, terms[k], encoded);
    return { x, y: transformed(response, transform, floor), columns, weights };
  }

  /** The same design, a run of rows at a time. Each piece takes the place of the one before. */
  *pieces(observations: Observations): Generator<Design & { first: number }> {
    const rows = observations.response.length;
    const step = Math.min(1024 * Math.ceil(PIECE_VALUES / this.columns / 1024), rows);
    const room = new Float64Array(step * this.columns);
    for (let first = 0; first < rows; first += step) {
      const end = Math.min(first + step, rows);
      const x = room.subarray(0, (end - first) * this.columns).fill(0);
      yield { ...this.design(sliceObservations(observations, first, end), x), first };
    }
  }
}

function coderOf(variable: EncodedVariable): (cells: Cells) => Encoded {
  if (variable.kind === 'number') {
    const basis = variable.knots ? naturalSpline(variable.knots) : (values: Float64Array) => [values];
    return (cells) => basis(transformed(valuesOf(cells), variable.transform));
  }
  const indexOf = new Map(variable.categories.map(({ key }, index) => [key, index]));
  return (cells) => {
    const { codes, keys } = labelsOf(cells);
    const indices = keys.map((key) => indexOf.get(key) ?? -1);
    return recoded(codes, new Int32Array(indices));
  };
}

function recoded(codes: Int32Array, indices: Int32Array): Int32Array {
  const out = new Int32Array(codes.length);
  for (let i = 0; i < codes.length; i++) out[i] = indices[codes[i]];
  return out;
}

function fillTerm(x: Float64Array, columns: number, term: TermLayout, encoded: readonly Encoded[]): void {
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

function timesEach(values: Float64Array, factors: Float64Array): Float64Array {
  const products = new Float64Array(values.length);
  for (let i = 0; i < values.length; i++) products[i] = values[i] * factors[i];
  return products;
}

function fillOnes(x: Float64Array, columns: number): void {
  for (let at = 0; at < x.length; at += columns) x[at] = 1;
}

function fillColumn(x: Float64Array, columns: number, offset: number, values: Float64Array): void {
  for (let i = 0, at = offset; i < values.length; i++, at += columns) x[at] = values[i];
}

/** Writes each row's value, or 1, as many columns past `offset` as the row has picked. */
function fillPicked(x: Float64Array, columns: number, { offset, values }: Product, picked: Int32Array): void {
  for (let i = 0; i < picked.length; i++)
    if (picked[i] >= 0) x[i * columns + offset + picked[i]] = values ? values[i] : 1;
}
