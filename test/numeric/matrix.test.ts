import { describe, expect, it } from 'vitest';
import { Arena } from '../../shared/numeric/arena.ts';
import { GramSum } from '../../shared/numeric/gram-sum.ts';
import { matrixKernel } from '../../shared/numeric/matrix.ts';
import { seededRandom } from '../../shared/numeric/random.ts';
import { RowProjector } from '../../shared/numeric/row-projector.ts';
import { Rows } from '../../shared/quantile/rows.ts';

const total = (values) => values.reduce((a, b) => a + b, 0);
const times = (a, b) => total(b.map((value, j) => value * a[j]));

// Small whole numbers keep every sum exact. Odd widths and counts reach each kernel's edge.
describe.each([1, 2, 3, 8, 9, 17])('kernels at width %i', (width) => {
  const random = seededRandom(width);
  const list = (length) => Array.from({ length }, () => random.below(5) - 1);
  const rows = Array.from({ length: 15 }, () => list(width));
  const [vector, factors, span] = [list(width), list(11), { first: 2, count: 11 }];
  const inSpan = rows.slice(2, 13);
  const plain = (values, length = values.length) => [...values.subarray(0, length)].map((value) => value + 0);
  function setUp() {
    const arena = new Arena();
    const stored = new Rows(arena, { columns: width, indicators: [] }, 15);
    const [matrix, out, multiples] = [stored.x, arena.floats(11), arena.floats(11)];
    matrix.cells.values.set(rows.flat());
    multiples.values.set(factors);
    // Growing the memory must not lose what is in it.
    arena.floats(1e6);
    return { arena, stored, matrix, out, multiples };
  }

  it('projects and measures rows', () => {
    const { stored, matrix, out } = setUp();
    stored.count = rows.length;
    expect(plain(stored.residuals(vector))).toEqual(rows.map((row) => 0 - times(row, vector)));
    expect(plain(matrix.squaredLengths(span, out))).toEqual(inSpan.map((row) => times(row, row)));
  });

  it('subtracts a vector from a span and nothing else', () => {
    const { arena, stored, matrix } = setUp();
    stored.plane.values.set(vector);
    matrixKernel(arena).subtractFromRows(matrix.rowAt(2), 11, width, stored.plane.pointer);
    expect(plain(matrix.cells.values, 15 * width)).toEqual(
      rows.flatMap((row) => row.map((value, j) => value - (inSpan.includes(row) ? vector[j] : 0))),
    );
  });

  it('sums rows and their outer products', () => {
    const { arena, stored, matrix, multiples } = setUp();
    const gram = new GramSum(width, arena);
    gram.addRows(matrix, span, multiples.pointer);
    const column = (j) => inSpan.map((row) => row[j]);
    expect(plain(stored.addToSum(span, multiples).value())).toEqual(vector.map((_, j) => times(column(j), factors)));
    expect(plain(gram.value())).toEqual(
      vector.flatMap((_, j) =>
        vector.map((_, k) =>
          times(
            column(j).map((value, i) => value * factors[i]),
            column(k),
          ),
        ),
      ),
    );
  });

  it('mixes centred rows', () => {
    const mixtures = Array.from({ length: 11 }, () => list(1 + random.below(width)));
    const mixed = new RowProjector(mixtures, vector).project(Float64Array.from(rows.flat()), span);
    expect(plain(mixed, 121)).toEqual(
      inSpan.flatMap((row) =>
        mixtures.map((mixture) =>
          times(
            row.map((value, j) => value - vector[j]),
            mixture,
          ),
        ),
      ),
    );
  });
});

it('sums a million rows without gathering rounding', () => {
  const rows = new Rows(new Arena(), { columns: 1, indicators: [] }, 1e6);
  rows.count = 1e6;
  rows.x.cells.values.fill(0.1);
  rows.weight.values.fill(1);
  expect(rows.total()[0]).toBe(100_000);
});

it('lends a released arena again, as zeros, and never one that is in use', () => {
  const first = Arena.borrow();
  first.floats(1000).values.fill(Number.NaN);
  const beside = Arena.borrow();
  expect(beside.memory).not.toBe(first.memory);
  first.release();
  const short = Arena.borrow();
  short.floats(10).values.fill(1);
  short.release();
  const again = Arena.borrow(2 ** 22);
  expect(again.memory).toBe(first.memory);
  expect([...again.floats(2000).values]).toEqual(Array(2000).fill(0));
});
