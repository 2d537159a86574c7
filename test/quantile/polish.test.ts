import { expect, it } from 'vitest';
import { designOf, KINDS } from '../../bench/designs.ts';
import { Arena } from '../../shared/numeric/arena.ts';
import { fitQuantiles } from '../../shared/quantile/fit-quantiles.ts';
import { coefficientsOf, frameOf, rowLoader, rowsIn, tiltOf } from '../../shared/quantile/frame.ts';
import { streamed } from '../../shared/quantile/passes.ts';
import { polish } from '../../shared/quantile/polish.ts';
import { Sweep } from '../../shared/quantile/sweep.ts';

it.each(KINDS)('finds the same optimum over shards of %s data, from a bad guess and with a tiny band', async (kind) => {
  const [rows, columns, levels] = [30_000, 6, [0.01, 0.5, 0.87, 0.99]];
  const design = designOf(kind, rows, columns, 9);
  const frame = frameOf(design);
  const arena = new Arena();
  const load = rowLoader(frame, arena);
  async function* shards() {
    for (let first = 0; first < rows; first += 7001) {
      yield load(
        {
          x: design.x.subarray(first * columns, (first + 7001) * columns),
          y: design.y.subarray(first, first + 7001),
          columns,
        },
        first,
      );
    }
  }
  const population = { arena, rows, tilt: [...tiltOf(rowsIn(frame, design))], sampleRows: 1000, maxQuota: 200 };
  const solutions = await streamed(
    shards,
    levels.map((level) => polish(level, [3, -2, 1, 0, 0, 5], population)),
  );
  fitQuantiles(design, levels).coefficients.forEach((plane, k) => {
    expect([...coefficientsOf(frame, solutions[k].vertex)]).toEqual(
      Array.from(plane, (value) => expect.closeTo(value, 9)),
    );
  });
});

it('needs few passes and little memory for many levels on a mass point, with a column that is rarely set', async () => {
  const [rows, columns] = [120_000, 4];
  const design = designOf('mostly zeros', rows, columns, 3);
  for (let i = 0; i < rows; i++) design.x[i * columns + 3] = Number(i % 15_000 === 0);
  const frame = frameOf(design);
  const all = rowsIn(frame, design);
  const sample = { x: design.x.subarray(0, 30_001 * columns), y: design.y.subarray(0, 30_001), columns };
  const levels = Array.from({ length: 40 }, (_, k) => (2 * k + 1) / 100);
  const guesses = new Sweep(rowsIn(frame, sample), tiltOf(all)).solveAll(levels);
  const population = { arena: all.arena, rows, tilt: [...tiltOf(all)], sampleRows: 30_001, maxQuota: 2000 };
  let passes = 0;
  await streamed(
    async function* () {
      passes++;
      yield all;
    },
    levels.map((level, k) => polish(level, [...guesses[k].point], population)),
  );
  expect(passes).toBeLessThanOrEqual(5);
  expect(all.arena.memory.buffer.byteLength).toBeLessThan(150e6);
});
