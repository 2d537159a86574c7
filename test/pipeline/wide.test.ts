import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { runJob } from '../../dist/index.js';
import { seededRandom } from '../../shared/numeric/random.ts';
import { fitQuantiles } from '../../shared/quantile/fit-quantiles.ts';
import { readJson, readScores, scratch, shuffled, writeCsv } from '../helpers.ts';
import { lossOf } from '../quantile/truths.ts';

function bookOf(rows, rowOf) {
  const random = seededRandom(6);
  return Array.from({ length: rows }, (_, id) => ({ id, ...rowOf(random, id) }));
}

const countOf = (random, mean) => Math.floor(-mean * Math.log(random.uniform()));

async function runPlain(book, options, onProgress = undefined) {
  const out = scratch();
  await runJob({
    task: 'run',
    inputs: [writeCsv(book)],
    out,
    onProgress,
    options: { id: 'id', method: 'plain', ...options },
  });
  const scores = (await readScores(out)).sort((a, b) => Number(a.id) - Number(b.id)).map(({ score }) => score);
  return { scores, model: readJson(out, 'model.json') };
}

it.each([
  [
    'responses',
    (random, id) => ({ y: id < 30 ? 2147483647 : countOf(random, 3), a: random.below(60), b: random.below(2), w: 1 }),
  ],
  [
    'covariates',
    (random, id) => ({
      y: countOf(random, 3),
      a: id < 3 ? 999999999 : random.below(60),
      b: id < 2 ? 999999999 : random.below(9),
      w: 1 + random.below(5),
    }),
  ],
])('gives the same scores and coefficients in any order of the rows, with huge %s', async (_, rowOf) => {
  const book = bookOf(600, rowOf);
  const options = { formula: 'y ~ a + b', weights: 'w', evidence: 'off' };
  const first = await runPlain(book, options);
  for (const other of [shuffled(book), book.toReversed()]) {
    const { scores, model } = await runPlain(other, options);
    expect(scores).toEqual(first.scores);
    expect(model.coefficients).toEqual(first.model.coefficients);
  }
});

it('gives the same scores in any order of more rows than the audit holds, with huge responses', async () => {
  const book = bookOf(52_000, (random, id) => ({
    y: id % 20 === 1 ? 2147483647 : countOf(random, 3),
    a: random.below(60),
    b: id % 2,
  }));
  const options = { formula: 'y ~ a + b', anchors: '0.01,0.5,0.89,0.91,0.93,0.95,0.97,0.99', evidence: 'off' };
  const [first, other] = [await runPlain(book, options), await runPlain(shuffled(book), options)];
  expect(other.scores.filter((score, id) => score !== first.scores[id])).toEqual([]);
});

it('fits tied counts with a wide factor exactly over shards, and shows its progress in the audit', async () => {
  const categories = 30;
  const book = bookOf(60_000, (random) => {
    const [area, age] = [Math.floor(categories * random.uniform() ** 3), 18 + random.below(60)];
    return { y: countOf(random, 0.3 + area / 40 + 5 / age), age, area: `A${10 + area}` };
  });
  const shown = [];
  const options = { formula: 'y ~ age + area', anchors: '0.01,0.5,0.7,0.99', threads: 2 };
  const { model } = await runPlain(book, options, (text) => shown.push(text));
  expect(shown).toEqual(expect.arrayContaining(['Choosing anchors 1%', 'Choosing anchors 50%']));

  const dummies = (area) => Array.from({ length: categories - 1 }, (_, k) => Number(area === `A${11 + k}`));
  const design = {
    x: Float64Array.from(book.flatMap(({ age, area }) => [1, age, ...dummies(area)])),
    y: Float64Array.from(book, ({ y }) => y),
    columns: categories + 1,
  };
  for (const anchor of model.anchors) {
    const [best] = fitQuantiles(design, [anchor / 100]).coefficients;
    const [ours, least] = [model.coefficients[anchor - 1], best].map((plane) => lossOf(design, plane, anchor / 100));
    expect(ours / least).toBeCloseTo(1, 10);
  }
});

it('stops at Ctrl-C in the midst of the long audit of a small input', async () => {
  const book = bookOf(20_000, (random) => ({
    y: random.normal().toFixed(3),
    a: `a${random.below(200)}`,
    b: `b${random.below(200)}`,
  }));
  const out = scratch();
  const flags = ['--formula', 'y ~ a + b', '--id', 'id', '--method', 'plain', '--out', out];
  const child = spawn(process.execPath, [path.resolve('dist/cli.js'), 'run', writeCsv(book), ...flags]);
  const isReading = () => fs.existsSync(out) && fs.readdirSync(out).length > 0;
  while (!isReading()) await setTimeout(20);
  await setTimeout(1000);
  child.kill('SIGINT');
  // The audit takes many times as long.
  const stopped = await Promise.race([once(child, 'exit'), setTimeout(3000, ['still running'])]);
  child.kill('SIGKILL');
  expect(stopped[0]).toBe(130);
  expect(fs.existsSync(out)).toBe(false);
});
