import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { seededRandom } from '../../shared/numeric/random.ts';
import { fitQuantiles } from '../../shared/quantile/fit-quantiles.ts';
import { drivers, FORMULA, readCsv, readJson, readScores, scratch, shuffled, tauscore } from '../helpers.ts';
import { lossOf } from '../quantile/truths.ts';
import { writeBook } from './books.ts';

// Past the audit's 50,000 rows, and past one block's 131,072.
const ROWS = 200_000;

async function run(folder, formula, ...flags) {
  const out = scratch();
  expect(tauscore('run', folder, '--formula', formula, '--evidence', 'off', '--out', out, ...flags)).toMatchObject({
    status: 0,
    stderr: '',
  });
  return { out, scores: (await readScores(out)).map(({ score }) => score), model: readJson(out, 'model.json') };
}

function tiedDrivers() {
  const random = seededRandom(8);
  return Array.from({ length: ROWS }, (_, i) => {
    const [km, urban, region] = [5000 * (1 + random.below(4)), random.below(3), random.below(3)];
    const speeding = Math.floor(-Math.log(random.uniform()) * (0.3 + km / 1e4 + 0.4 * urban + 0.3 * region));
    return { driver: `D${i}`, km, urban, region: ['east', 'north', 'south'][region], speeding };
  });
}

describe.each([
  ['continuous', () => drivers(ROWS, 7)],
  ['heavily tied', tiedDrivers],
])('%s drivers', (_, make) => {
  const book = make().map((driver, place) => ({ ...driver, place }));
  const mixed = shuffled(book);
  const [whole, split] = [writeBook(book), writeBook(mixed, [130_000, 7, 69_993], 'csv')];
  let exact;

  it.each([[['--id', 'driver']], [[]]])(
    'score near the exact, and the same when shuffled and split, with flags %j',
    async (flags) => {
      exact ??= await run(whole, FORMULA, '--anchors', 'all');
      const standard = await run(whole, FORMULA, '--threads', '1', ...flags);
      const squares = standard.scores.reduce((total, score, i) => total + (score - exact.scores[i]) ** 2, 0);
      expect(Math.sqrt(squares / ROWS)).toBeLessThanOrEqual(1.1);
      expect(standard.model.interpolation.rows).toBe(50_000);

      const other = await run(split, FORMULA, '--threads', '3', ...flags);
      expect(other.scores).toHaveLength(ROWS);
      expect(other.scores.filter((score, i) => score !== standard.scores[mixed[i].place])).toEqual([]);
      expect(other.model.dataHash).toBe(standard.model.dataHash);
    },
  );
});

it('finds what only the last shard holds: a category, the smallest response, a column that varies and a repeated id', async () => {
  const book = drivers(ROWS, 2).map((driver) => ({ ...driver, towing: 0, rural: 100 - driver.urban }));
  Object.assign(book[0], { speeding: 0 });
  Object.assign(book.at(-1), { region: 'west', driver: 'D1' });
  Object.assign(book.at(-2), { speeding: 1e-3 });
  for (const driver of book.slice(-5, -2)) Object.assign(driver, { towing: 1, speeding: 1000 * driver.speeding });
  const { out, model } = await run(
    writeBook(book, [150_000, 50_000]),
    `${FORMULA} + towing + rural`,
    '--method',
    'plain',
    '--id',
    'driver',
  );
  expect(model.encoding.response.floor).toBe(5e-4);
  expect(readJson(out, 'metrics.json').warnings.join('\n')).toMatch(
    /1 repeated id, on 2 rows.*rural was dropped, as it follows from urban/s,
  );

  const design = {
    x: Float64Array.from(
      book.flatMap(({ km, urban, region, towing }) => [
        1,
        Math.log(km),
        urban,
        ...['north', 'south', 'west'].map((name) => Number(region === name)),
        towing,
      ]),
    ),
    y: Float64Array.from(book, ({ speeding }) => Math.log(Math.max(speeding, 5e-4))),
    columns: 7,
  };
  const table = readCsv(path.join(out, 'coefficients.csv'));
  expect(table.slice(0, 7).map(({ term }) => term)).toEqual([
    '(Intercept)',
    'log(km)',
    'urban',
    'region[north]',
    'region[south]',
    'region[west]',
    'towing',
  ]);
  const levels = model.anchors.map((anchor) => anchor / 100);
  fitQuantiles(design, levels).coefficients.forEach((best, k) => {
    const ours = table.filter(({ tau }) => Number(tau) === levels[k]).map(({ estimate }) => Number(estimate));
    expect(lossOf(design, ours, levels[k]) / lossOf(design, best, levels[k])).toBeCloseTo(1, 10);
  });
});

it('scores a response that is constant on all but a few rows, which the sample may miss', async () => {
  const book = drivers(ROWS, 3).map((driver, i) => ({ ...driver, speeding: i === 77 ? 5 : 0 }));
  const { scores } = await run(writeBook(book), 'speeding ~ urban', '--id', 'driver');
  expect(scores.filter((score) => score !== 50)).toEqual([99]);
});
