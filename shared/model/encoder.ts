import type { Design } from '../quantile/whitening.ts';
import { type Cells, labelsOf, lengthOf, sliceCells, valuesOf } from './cells.ts';
import { type EncodedVariable, type Encoding, layoutOf, type TermLayout } from './encoding.ts';
import { naturalSpline } from './spline.ts';
import { TRANSFORMS, type TransformName } from './transforms.ts';

/** A category's index for each row, or a number's columns. */
type Encoded = Int32Array | Float64Array[];

/** Values in one piece of a design, which bounds memory however wide the model is. */
const PIECE_VALUES = 1 << 17;

export function transformed(values: Float64Array, transform: TransformName, floor = -Infinity): Float64Array {
  if (transform === 'identity') return values;
  const { apply } = TRANSFORMS[transform];
  const out = new Float64Array(values.length);
  for (let i = 0; i < values.length; i++) out[i] = apply(Math.max(values[i], floor));
  return out;
}

/** Turns the cells of accepted rows, in the order of `requestsOf`, into a design. */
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

  design(cells: readonly Cells[], weights?: Float64Array): Design {
    const { columns } = this;
    const { transform, floor } = this.encoding.response;
    const y = transformed(valuesOf(cells[0]), transform, floor);
    const x = new Float64Array(y.length * columns);
    for (let i = 0; i < y.length; i++) x[i * columns] = 1;
    const encoded = this.coders.map((coder, k) => coder(cells[k + 1]));
    for (const term of this.terms) fillTerm(x, columns, term, encoded);
    return { x, y, columns, weights };
  }

  /** The same design, a run of rows at a time. */
  *pieces(cells: readonly Cells[], weights?: Float64Array): Generator<Design & { first: number }> {
    const step = Math.max(Math.floor(PIECE_VALUES / this.columns), 1024);
    for (let first = 0; first < lengthOf(cells[0]); first += step) {
      const piece = cells.map((column) => sliceCells(column, first, first + step));
      yield { ...this.design(piece, weights?.subarray(first, first + step)), first };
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
    return codes.map((code) => indices[code]);
  };
}

function fillTerm(
  x: Float64Array,
  columns: number,
  { start, width, parts }: TermLayout,
  encoded: readonly Encoded[],
): void {
  if (width === 0) return;
  const rows = x.length / columns;
  // Categories pick a row's column, or none at a baseline; numbers give the value there.
  let picked: Int32Array | undefined;
  let products: { offset: number; values?: Float64Array }[] = [{ offset: start }];
  for (const { variable, stride, skipped } of parts) {
    const part = encoded[variable];
    if (part instanceof Int32Array) {
      picked ??= new Int32Array(rows);
      for (let i = 0; i < rows; i++)
        picked[i] = picked[i] < 0 || part[i] < skipped ? -1 : picked[i] + (part[i] - skipped) * stride;
    } else {
      // Loops, as flatMap alone takes longer than scoring one driver.
      const earlier = products;
      products = [];
      for (const { offset, values } of earlier) {
        for (let k = 0; k < part.length; k++) {
          const own = part[k];
          products.push({ offset: offset + k * stride, values: values?.map((value, i) => value * own[i]) ?? own });
        }
      }
    }
  }
  for (const { offset, values } of products) {
    for (let i = 0; i < rows; i++) {
      const column = picked ? picked[i] : 0;
      if (column >= 0) x[i * columns + offset + column] = values ? values[i] : 1;
    }
  }
}
