import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { designOf, KINDS } from '../../bench/designs.ts';
import { LEVELS } from '../../shared/config/levels.ts';
import { seededRandom } from '../../shared/numeric/random.ts';
import { fitQuantiles } from '../../shared/quantile/fit-quantiles.ts';
import { shuffled } from '../helpers.ts';
import fixtures from './quantreg-losses.json' with { type: 'json' };
import { bruteForceLosses, dualValues, lossOf } from './truths.ts';

const fromRows = (rows, weights) => ({
  x: Float64Array.from(rows.flatMap((row) => row.slice(1))),
  y: Float64Array.from(rows, (row) => row[0]),
  columns: rows[0].length - 1,
  weights: weights && Float64Array.from(weights),
});
const toRows = ({ x, y, columns }) =>
  Array.from(y, (value, i) => [value, ...x.subarray(i * columns, (i + 1) * columns)]);
const lossesOf = (design, levels) =>
  fitQuantiles(design, levels).coefficients.map((plane, k) => lossOf(design, plane, levels[k]));

function expectClose(actual, expected, relative, absolute = 0) {
  expect(actual.length).toBe(expected.length);
  const worst = Math.max(...actual.map((value, k) => Math.abs(value - expected[k]) - relative * Math.abs(expected[k])));
  expect(worst).toBeLessThanOrEqual(absolute);
}

describe('against independent truths', () => {
  it.each([
    ['tied', fc.integer({ min: -2, max: 2 })],
    ['untied', fc.integer({ min: -9999, max: 9999 }).map((value) => value / 1000)],
  ])(
    'reaches the best of all bases on tiny %s problems, with and without an intercept and weights',
    async (_, cell) => {
      const levels = [1e-6, 0.01, 0.25, 1 / 3, 0.5, 0.51, 0.52, 0.9, 1 - 1e-6];
      const problem = fc
        .tuple(fc.integer({ min: 1, max: 3 }), fc.boolean(), fc.boolean())
        .chain(([columns, hasIntercept, isWeighted]) =>
          fc
            .array(
              fc.tuple(
                fc.array(cell, { minLength: columns + 1, maxLength: columns + 1 }),
                fc.integer({ min: 1, max: 4 }),
              ),
              { minLength: 4, maxLength: 11 },
            )
            .map((rows) =>
              fromRows(
                rows.map(([row]) => (hasIntercept ? [...row.slice(0, -1), 1] : row)),
                isWeighted ? rows.map(([, weight]) => weight) : undefined,
              ),
            ),
        );
      const property = fc.property(problem, (design) => {
        const best = bruteForceLosses(design, levels);
        fc.pre(best[0] < Infinity);
        expectClose(lossesOf(design, levels), best, 1e-9, 1e-11);
      });
      await fc.assert(property, { seed: 1, numRuns: 400 });
    },
  );

  it.each([
    ['smooth', 60_000, 4],
    ['sorted', 30_000, 7],
    ['heavy-tailed', 20_000, 3],
    ['skewed', 20_000, 6],
    ['categories', 8000, 40],
  ])('meets the optimality conditions at all 99 levels on %s data', (kind, rows, columns) => {
    const design = designOf(kind, rows, columns, 5);
    fitQuantiles(design, LEVELS).coefficients.forEach((plane, k) => {
      const { offPlane, duals } = dualValues(design, plane, LEVELS[k]);
      expect(offPlane).toBeLessThan(1e-11);
      expect(Math.max(...duals.map((value) => Math.abs(value - 0.5)))).toBeLessThan(0.5 + 1e-6);
    });
  });

  it.each(fixtures)(
    "reaches quantreg's loss on $kind data, level by level and in a sweep",
    ({ kind, rows, columns, seed, levels, losses }) => {
      const design = designOf(kind, rows, columns, seed);
      const swept = lossesOf(design, LEVELS);
      expectClose(lossesOf(design, levels), losses, 1e-9);
      expectClose(
        levels.map((level) => swept[Math.round(100 * level) - 1]),
        losses,
        1e-9,
      );
    },
  );

  it('gives levels in uneven runs the same fits as among all 99', () => {
    const design = designOf('mixed', 30_000, 4, 1);
    const percentiles = [79, 81, 83, 90, 91, 92, 93, 94, 95, 96, 99];
    const all = lossesOf(design, LEVELS);
    expectClose(
      lossesOf(
        design,
        percentiles.map((percentile) => percentile / 100),
      ),
      percentiles.map((percentile) => all[percentile - 1]),
      1e-12,
    );
  });

  it('stays exact when the noise is far smaller than the perturbation', () => {
    const noise = designOf('smooth', 5000, 3, 2);
    const nearlyExact = { ...noise, y: noise.y.map((value, i) => noise.x[3 * i + 1] + 1e-10 * value) };
    // Rounding in y itself is 1e-6 of the noise.
    expectClose(
      lossesOf(nearlyExact, LEVELS).map((loss) => 1e10 * loss),
      lossesOf(noise, LEVELS),
      1e-4,
    );
  });

  it('fits groups whose spreads differ a millionfold, one of them all ties', () => {
    const random = seededRandom(3);
    const spreads = [0, 1e-3, 1, 1e3];
    const rows = Array.from({ length: 40_000 }, (_, i) => [
      spreads[i % 4] * random.normal(),
      1,
      ...[1, 2, 3].map((group) => Number(i % 4 === group)),
    ]);
    const sorted = spreads.map((_, group) =>
      Float64Array.from(
        rows.filter((_, i) => i % 4 === group),
        (row) => row[0],
      ).sort(),
    );
    const levels = LEVELS.map((level) => level + 0.00005);
    fitQuantiles(fromRows(rows), levels).coefficients.forEach((plane, k) => {
      const fitted = spreads.map((_, group) => plane[0] + (group > 0 ? plane[group] : 0));
      expectClose(
        fitted,
        sorted.map((values) => values[Math.floor(10_000 * levels[k])]),
        1e-9,
        1e-10,
      );
    });
  });
});

describe('invariance', () => {
  const problems = fc.record({
    kind: fc.constantFrom(...KINDS),
    rows: fc.integer({ min: 60, max: 3000 }),
    columns: fc.integer({ min: 4, max: 7 }),
    seed: fc.nat(),
  });
  const levels = [0.01, 0.2, 0.5, 0.51, 0.52, 0.53, 0.9, 0.99];
  const planesOf = (design) => fitQuantiles(design, levels).coefficients.flatMap((plane) => [...plane]);
  const holds = (check) =>
    fc.assert(
      fc.property(problems, ({ kind, rows, columns, seed }) => check(designOf(kind, rows, columns, seed))),
      { seed: 2, numRuns: 40 },
    );

  it('picks the same optimum whatever the order of the rows', () =>
    holds((design) => expectClose(planesOf(fromRows(shuffled(toRows(design)))), planesOf(design), 1e-8, 1e-9)));

  it('picks the same optimum whatever the order of the columns', () =>
    holds((design) => {
      const reversed = fitQuantiles(
        fromRows(toRows(design).map(([y, ...x]) => [y, ...x.reverse()])),
        levels,
      ).coefficients;
      expectClose(
        reversed.flatMap((plane) => [...plane].reverse()),
        planesOf(design),
        1e-8,
        1e-9,
      );
    }));

  it('picks the same optimum whatever the units', () =>
    holds((design) => {
      const units = (j) => (j === 0 ? 1 : 10 ** (7 * (j - 3)));
      const converted = {
        ...design,
        x: design.x.map((value, at) => value * units(at % design.columns)),
        y: design.y.map((value) => 1e-12 * value),
      };
      expectClose(
        planesOf(converted).map((value, at) => 1e12 * value * units(at % design.columns)),
        planesOf(design),
        1e-8,
        1e-9,
      );
    }));

  it('takes a weight of 3 as three copies of a row', () =>
    holds((design) => {
      const rows = toRows(design);
      const copies = fromRows(rows.flatMap((row, i) => Array(1 + (i % 3)).fill(row)));
      expectClose(
        planesOf(
          fromRows(
            rows,
            rows.map((_, i) => 1 + (i % 3)),
          ),
        ),
        planesOf(copies),
        1e-8,
        1e-9,
      );
    }));

  it('gives a redundant, constant or empty column the coefficient 0', () =>
    holds((design) => {
      const wider = fromRows(toRows(design).map((row) => [...row, 100 - 0.1 * row[2] + row[3], 2026, 0]));
      const expected = fitQuantiles(design, levels).coefficients.flatMap((plane) => [...plane, 0, 0, 0]);
      expectClose(planesOf(wider), expected, 1e-8, 1e-9);
    }));
});

describe('arguments', () => {
  const design = designOf('smooth', 200, 3, 1);

  it('answers levels in the order asked, repeats included, and leaves its input alone', () => {
    const copy = structuredClone(design);
    const [low, high] = fitQuantiles(design, [0.1, 0.9]).coefficients;
    expect(fitQuantiles(design, [0.9, 0.1, 0.9]).coefficients).toEqual([high, low, high]);
    expect(design).toEqual(copy);
  });

  it('fits a constant response', () => {
    const [plane] = fitQuantiles({ ...design, y: design.y.map(() => 7) }, [0.3]).coefficients;
    expectClose([...plane], [7, 0, 0], 1e-12, 1e-12);
  });

  it.each([
    [design, [0], /between 0 and 1/],
    [design, [Number.NaN], /between 0 and 1/],
    [{ ...design, columns: 4 }, [0.5], /x has 600 values/],
    [{ ...design, y: design.y.with(5, Number.NaN) }, [0.5], /y\[5\] is NaN/],
    [{ ...design, x: design.x.with(4, Infinity) }, [0.5], /x\[4\] is Infinity/],
    [{ ...design, weights: design.y }, [0.5], /weights/],
    [designOf('smooth', 3, 3, 1), [0.5], /too few/],
  ])('refuses bad ones (%#)', (data, levels, message) => {
    expect(() => fitQuantiles(data, levels)).toThrow(message);
  });
});
