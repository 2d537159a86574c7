import { expect, it } from 'vitest';
import { designOf, KINDS } from '../../bench/designs.ts';
import { spansOf } from '../../shared/numeric/matrix.ts';
import { withWideFactor } from '../../shared/quantile/factor.ts';
import { fitQuantiles } from '../../shared/quantile/fit-quantiles.ts';
import { coefficientsOf, frameOf, rowLoader, rowsIn, tiltOf } from '../../shared/quantile/frame.ts';
import { afterBand, afterCheck, shardBand, startPolish } from '../../shared/quantile/polish.ts';
import { Rows } from '../../shared/quantile/rows.ts';
import { isContradicted } from '../../shared/quantile/solution.ts';
import { Sweep } from '../../shared/quantile/sweep.ts';

function taken({ x, y, columns }, rows) {
  const own = new Float64Array(rows.length * columns);
  for (const [k, row] of rows.entries()) own.set(x.subarray(row * columns, (row + 1) * columns), k * columns);
  return { x: own, y: Float64Array.from(rows, (row) => y[row]), columns };
}

/** Fits a design over shards, as the pipeline does, with the state passed through JSON between rounds. */
function shardedFitter(design, shardSize, sampleRows) {
  const { x, y, columns } = design;
  const frame = frameOf(design, withWideFactor(design).split?.factor);
  const all = rowsIn(frame, design);
  const spans = spansOf(y.length, shardSize);
  const population = { shardRows: spans.map(({ count }) => count), tilt: [...tiltOf(all)], sampleRows };
  const [load, storage] = [rowLoader(frame, all.arena), new Rows(all.arena, all)];
  const rowsOf = ({ first, count }) =>
    load(
      { x: x.subarray(first * columns, (first + count) * columns), y: y.subarray(first, first + count), columns },
      first,
    );

  function fit(level, guess) {
    let polish = startPolish(level, guess, all, population, 0);
    const usage = { rounds: 0, mostKept: 0 };
    for (; !polish.isProved; usage.rounds++) {
      const { solution } = polish;
      if (solution) {
        polish = afterCheck(
          polish,
          solution,
          spans.some((span) => isContradicted(rowsOf(span), solution)),
        );
        continue;
      }
      const totals = [];
      const pieces = spans.map((span, shard) => {
        const [band, rows] = [shardBand(polish, population, shard, storage), rowsOf(span)];
        totals.push(rows.total());
        band.offer(rows);
        const piece = band.toPiece();
        return { ...piece, rows: piece.rows.map((values) => values.slice()) };
      });
      polish = JSON.parse(JSON.stringify(afterBand(polish, population, { pieces, totals }, storage)));
      usage.mostKept = Math.max(usage.mostKept, storage.count);
    }
    return { ...usage, coefficients: [...coefficientsOf(frame, polish.solution.vertex)] };
  }
  return { frame, tilt: population.tilt, fit };
}

const near = (plane) => Array.from(plane, (value) => expect.closeTo(value, 9));

it.each(KINDS)('finds the same optimum over shards of %s data, from a bad guess and with a tiny band', (kind) => {
  const [columns, levels] = [kind === 'territories' ? 30 : 6, [0.01, 0.5, 0.87, 0.99]];
  const design = designOf(kind, 30_000, columns, 9);
  const { fit } = shardedFitter(design, 7001, 29_000);
  const guess = Array.from({ length: columns }, (_, j) => [3, -2, 1, 0, 0, 5][j % 6]);
  fitQuantiles(design, levels).coefficients.forEach((plane, k) => {
    expect(fit(levels[k], guess).coefficients).toEqual(near(plane));
  });
});

it.each([
  ['mostly zeros', 4, 4],
  ['sorted', 4, 3],
  ['mixed', 6, 3],
])('needs few rounds and keeps few rows of %s data, with a column that is rarely set', (kind, columns, rounds) => {
  const [rows, levels] = [400_000, [0.01, 0.3, 0.5, 0.8, 0.99]];
  const design = designOf(kind, rows, columns, 3);
  for (let i = 0; i < rows; i++) design.x[i * columns + 3] = Number(i % 15_000 === 0);
  const { frame, tilt, fit } = shardedFitter(design, 50_000, 10_000);
  const sample = taken(
    design,
    Array.from({ length: 10_000 }, (_, k) => 40 * k),
  );
  const guesses = new Sweep(rowsIn(frame, sample), tilt).solveAll(levels);
  const fits = levels.map((level, k) => fit(level, guesses[k].point));
  expect(Math.max(...fits.map((one) => one.rounds))).toBeLessThanOrEqual(rounds);
  expect(Math.max(...fits.map((one) => one.mostKept))).toBeLessThan(rows / 8);
});
