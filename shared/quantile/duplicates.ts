import { mix, unitHash } from '../numeric/hash.ts';
import { KeyCounts } from '../numeric/key-counts.ts';
import { Rows } from './rows.ts';

/** A sample of `4 sqrt(n)` rows shows about this many repeats when merging would halve the rows. */
const TELLING_REPEATS = 8;

/**
 * The same loss with identical rows merged into one of their total weight, where that would save much. Discrete data
 * has few distinct rows, and the simplex would otherwise walk among their copies.
 */
export function withoutDuplicates(rows: Rows): Rows {
  const { arena, count } = rows;
  if (repeatsInSample(rows) < TELLING_REPEATS) return rows;

  const picked = arena.allocate(Int32Array, count);
  const multiples = arena.floats(count);
  const distinct = listDistinct(rows, picked.values, multiples.values);
  const merged = new Rows(arena, rows, distinct);
  merged.append(rows, picked, multiples, distinct);
  return merged;
}

/** Identical rows have the same response and length, and few others do. */
function repeatsInSample({ count, y, inverseNorm }: Rows): number {
  const sampled = new Set(Array.from({ length: 4 * Math.sqrt(count) }, (_, k) => Math.floor(unitHash(k) * count)));
  const [responses, inverseNorms] = [y.values, inverseNorm.values];
  return sampled.size - new Set(Array.from(sampled, (row) => responses[row] + Math.PI * inverseNorms[row])).size;
}

/** Lists the first of each set of identical rows, and the set's weight as a multiple of its own. */
function listDistinct(rows: Rows, picked: Int32Array, multiples: Float64Array): number {
  const twinOf = twinFinder(rows);
  const weight = rows.weight.values;
  const totals = new Float64Array(rows.count);
  let distinct = 0;
  for (let row = 0; row < rows.count; row++) {
    const twin = twinOf(row);
    if (twin === row) picked[distinct++] = row;
    totals[twin] += weight[row];
  }
  for (let k = 0; k < distinct; k++) multiples[k] = totals[picked[k]] / weight[picked[k]];
  return distinct;
}

/** A function from a row to the first identical one that it was given. Good until the arena's next allocation. */
function twinFinder({ x, y, category }: Rows): (row: number) => number {
  const [xWords, yWords] = [x.cells, y].map(
    ({ values }) => new Int32Array(values.buffer, values.byteOffset, 2 * values.length),
  );
  const width = 2 * x.width;
  const categories = category.values;
  const categoryOf = (row: number): number => (row < categories.length ? categories[row] : 0);
  // The count of a hash is one more than the first row that had it.
  const firstRows = new KeyCounts(0);
  return (row) => {
    let high = mix(yWords[2 * row] + categoryOf(row));
    let low = yWords[2 * row + 1];
    for (let at = row * width; at < (row + 1) * width; at += 2) {
      high = mix(high ^ xWords[at]);
      low = mix(low + xWords[at + 1] + high);
    }
    const twin = firstRows.get(high, low) - 1;
    if (twin < 0) firstRows.add(high, low, row + 1);
    if (twin < 0 || categoryOf(twin) !== categoryOf(row)) return row;
    return areSame(yWords, 2, row, twin) && areSame(xWords, width, row, twin) ? twin : row;
  };
}

function areSame(words: Int32Array, width: number, a: number, b: number): boolean {
  for (let j = 0; j < width; j++) if (words[a * width + j] !== words[b * width + j]) return false;
  return true;
}
