import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { designOf } from '../../bench/designs.ts';
import { LEVELS } from '../../shared/config/levels.ts';
import { seededRandom } from '../../shared/numeric/random.ts';
import { withWideFactor } from '../../shared/quantile/factor.ts';
import { fitQuantiles } from '../../shared/quantile/fit-quantiles.ts';
import { frameOf, rowsIn } from '../../shared/quantile/frame.ts';
import { RowGram, wholeGram } from '../../shared/quantile/row-gram.ts';
import { dualValues, lossOf } from './truths.ts';

const books = fc.record({
  seed: fc.nat(),
  rows: fc.oneof(fc.integer({ min: 80, max: 400 }), fc.integer({ min: 400, max: 6000 })),
  categories: fc.integer({ min: 14, max: 40 }),
  covariates: fc.integer({ min: 0, max: 5 }),
  response: fc.constantFrom('smooth', 'counts', 'zeros'),
  coding: fc.constantFrom('baseline', 'every category', 'no intercept'),
  redundant: fc.constantFrom('none', 'none', 'before', 'after', 'empty'),
  isDiscrete: fc.boolean(),
  isWeighted: fc.boolean(),
});

/** Returns the design with its factor marked by `mark`. Any mark but 1 hides the factor from the solver. */
function bookOf({ seed, rows, categories, covariates, response, coding, redundant, isDiscrete, isWeighted }, mark) {
  const random = seededRandom(seed);
  const effects = Array.from({ length: categories }, () => random.normal());
  const lines = Array.from({ length: rows }, (_, i) => {
    const drawn = i < categories ? i : Math.floor(categories * random.uniform() ** 3);
    const category = redundant === 'empty' && drawn % 7 === seed % 2 ? 2 : drawn;
    const own = Array.from({ length: covariates }, () => (isDiscrete ? 2 * random.below(3) : 9 + random.normal()));
    const ofCategory = [100 + effects[category], 2 * Number(category < 5), 2026];
    const signal = effects[category] + 0.2 * (own[0] ?? 0) + Math.exp(0.5 * effects[category]) * random.normal();
    return {
      y: { smooth: signal, counts: Math.round(signal), zeros: Math.max(Math.round(signal - 3), 0) }[response],
      x: [
        ...(coding === 'no intercept' ? [] : [1]),
        ...own.slice(0, 2),
        ...(redundant === 'before' ? ofCategory.slice(0, coding === 'no intercept' ? 2 : 3) : []),
        ...effects.map((_, k) => (k === category ? mark : 0)).slice(coding === 'baseline' ? 1 : 0),
        ...own.slice(2),
        ...(redundant === 'after' ? ofCategory.slice(0, 2) : []),
      ],
    };
  });
  return {
    x: Float64Array.from(lines.flatMap(({ x }) => x)),
    y: Float64Array.from(lines, ({ y }) => y),
    columns: lines[0].x.length,
    weights: isWeighted ? Float64Array.from(lines, () => Math.exp(random.normal())) : undefined,
  };
}

const wideFactorIn = (design) => withWideFactor(design).split?.factor;

const holds = (check) => fc.assert(fc.property(books, check), { seed: 3, numRuns: 60 });

describe('a wide factor', () => {
  it('changes no loss, and no choice of which columns are redundant', () =>
    holds((book) => {
      const levels = [0.01, 0.25, 0.5, 0.51, 0.52, 0.53, 0.54, 0.55, 0.56, 0.9, 0.99];
      const [sparse, dense] = [bookOf(book, 1), bookOf(book, 2)];
      const [frame, denseFrame] = [frameOf(sparse, wideFactorIn(sparse)), frameOf(dense, wideFactorIn(dense))];
      expect([Boolean(frame.factor), Boolean(denseFrame.factor)]).toEqual([true, false]);
      const dropped = frame.dependencies.map(({ column }) => column);
      expect(dropped).toEqual(denseFrame.dependencies.map(({ column }) => column));
      const expected = fitQuantiles(dense, levels).coefficients;
      fitQuantiles(sparse, levels).coefficients.forEach((plane, k) => {
        const best = lossOf(dense, expected[k], levels[k]);
        expect(Math.abs(lossOf(sparse, plane, levels[k]) - best)).toBeLessThan(1e-9 * (1 + best));
        expect(dropped.filter((column) => plane[column] !== 0)).toEqual([]);
      });
    }));

  it('gives relations that hold on every row, and whitened columns that are orthonormal', () =>
    holds((book) => {
      const design = bookOf({ ...book, rows: Math.min(book.rows, 500) }, 1);
      const { x, y, columns } = design;
      const frame = frameOf(design, wideFactorIn(design));
      for (const { relation, tolerance } of frame.dependencies) {
        const values = y.map((_, i) =>
          relation.reduce((sum, b, j) => sum + b * (x[i * columns + j] - frame.centre[j]), 0),
        );
        expect(Math.max(...values.map(Math.abs))).toBeLessThanOrEqual(tolerance + 1e-12);
      }
      const size = frame.matrix.length;
      const rows = rowsIn(frame, design);
      const sums = new RowGram(rows);
      sums.add(rows, rows.all(), rows.weight);
      const gram = wholeGram(sums.totals(), rows, 1);
      const errors = gram.map((value, at) => Math.abs(value / y.length - Number(at % (size + 1) === 0)));
      expect(Math.max(...errors)).toBeLessThan(1e-9);
    }));

  it('meets the optimality conditions with 100 very unequal territories', () => {
    const design = designOf('territories', 30_000, 105, 5);
    const { coefficients } = fitQuantiles(design, LEVELS);
    for (const k of [0, 1, 24, 49, 77, 98]) {
      const { offPlane, duals } = dualValues(design, coefficients[k], LEVELS[k]);
      expect(offPlane).toBeLessThan(1e-11);
      expect(Math.max(...duals.map((value) => Math.abs(value - 0.5)))).toBeLessThan(0.5 + 1e-6);
    }
  });

  it('is not taken for one when a single late row has two of its columns', () => {
    const design = designOf('territories', 2000, 26, 1);
    expect(wideFactorIn(design)).toEqual({ first: 6, count: 20 });
    design.x.fill(0, 1999 * 26 + 6);
    design.x[1999 * 26 + 9] = design.x[1999 * 26 + 24] = 1;
    expect(wideFactorIn(design)).toEqual({ first: 6, count: 18 });
  });

  it.each([2, 10])('does not hide a value that is not finite in column %i', (column) => {
    const design = designOf('territories', 2000, 26, 1);
    design.x[1500 * 26 + column] = Number.NaN;
    expect(() => fitQuantiles(design, [0.5])).toThrow(`x[${1500 * 26 + column}] is NaN`);
  });
});
