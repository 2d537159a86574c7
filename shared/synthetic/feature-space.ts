import { InputError } from '../errors.ts';
import { unitHash } from '../numeric/hash.ts';
import { moments } from './summaries.ts';
import { columnOf, type Field, type Table } from './table.ts';

const MOST_ONE_HOT = 32;
const MOST_COORDINATES = 600;

/** A column's first coordinate, and how to fill it and the ones that follow. */
interface Axes {
  readonly start: number;
  readonly centre: number;
  readonly scale: number;
  /** The coordinate that marks a missing number, or -1. */
  readonly missing: number;
  /** For each label, and last for a missing one, its coordinates. */
  readonly codes?: readonly Float32Array[];
}

/** One-hot. Past `MOST_ONE_HOT`, pseudo-random signs keep any two labels about as far apart in fewer coordinates. */
function labelCodes({ labels }: Field, hasMissing: boolean): Float32Array[] {
  const count = labels.length + Number(hasMissing);
  const sign = (word: number): number => (unitHash(word) < 0.5 ? -1 : 1) / Math.sqrt(MOST_ONE_HOT);
  return Array.from({ length: count }, (_, label) =>
    Float32Array.from({ length: Math.min(count, MOST_ONE_HOT) }, (_, k) =>
      count <= MOST_ONE_HOT ? Number(k === label) : sign(label * MOST_ONE_HOT + k),
    ),
  );
}

/** Where distances are measured and networks get their inputs: numbers standardised, labels one-hot. */
export class FeatureSpace {
  readonly width: number = 0;
  readonly #axes: Axes[] = [];

  constructor(source: Table) {
    for (const [j, field] of source.fields.entries()) {
      const values = columnOf(source, j);
      const hasMissing = values.includes(Number.NaN);
      const { centre, spread } = moments(values);
      const codes = field.type === 'label' ? labelCodes(field, hasMissing) : undefined;
      const missing = hasMissing ? this.width + 1 : -1;
      this.#axes.push({ start: this.width, centre, scale: spread > 0 ? 1 / spread : 0, missing, codes });
      this.width += codes ? codes[0].length : 1 + Number(hasMissing);
    }
    if (this.width > MOST_COORDINATES) {
      throw new InputError(
        `The table is too wide to synthesize: its numbers and categories need ${this.width} coordinates, and the ` +
          `limit is ${MOST_COORDINATES}. Leave some columns out with --drop.`,
      );
    }
  }

  /** Writes the coordinates of one row's values. */
  place(row: Float64Array, point: Float32Array): void {
    for (let j = 0; j < row.length; j++) {
      const { start, centre, scale, missing, codes } = this.#axes[j];
      const isMissing = Number.isNaN(row[j]);
      if (codes) {
        const code = codes[isMissing ? codes.length - 1 : row[j]];
        for (let k = 0; k < code.length; k++) point[start + k] = code[k];
      } else {
        point[start] = isMissing ? 0 : (row[j] - centre) * scale;
        if (missing >= 0) point[missing] = Number(isMissing);
      }
    }
  }

  /** Row-major. */
  placeAll({ fields, rows, cells }: Table): Float32Array {
    const points = new Float32Array(rows * this.width);
    for (let row = 0; row < rows; row++) {
      this.place(cells.subarray(row * fields.length, (row + 1) * fields.length), points.subarray(row * this.width));
    }
    return points;
  }
}
