import path from 'node:path';
import { expect, it } from 'vitest';
import { seededRandom } from '../../shared/numeric/random.ts';
import { fitTasks } from '../../shared/pipeline/fit-tasks.ts';
import { runFlow } from '../../shared/pipeline/flow.ts';
import { runStep } from '../../shared/pipeline/step-runner.ts';
import { fitQuantiles } from '../../shared/quantile/fit-quantiles.ts';
import { folderStore } from '../../shared/storage/folder-store.ts';
import { readJson, scratch } from '../helpers.ts';
import { lossOf } from '../quantile/truths.ts';
import { writeBook } from './books.ts';

const AREAS = 20;
const OPTIONS = { formula: 'y ~ age + area', method: 'plain', anchors: '0.01,0.5,0.7,0.99', evidence: 'off' };

function tiedBook(rows) {
  const random = seededRandom(4);
  return Array.from({ length: rows }, () => {
    const [area, age] = [Math.floor(AREAS * random.uniform() ** 3), 18 + random.below(60)];
    return { y: Math.floor(-(0.3 + area / 40 + 5 / age) * Math.log(random.uniform())), age, area: `A${10 + area}` };
  });
}

function designOf(book) {
  const columns = AREAS + 1;
  const x = new Float64Array(book.length * columns);
  book.forEach(({ age, area }, i) => {
    x.set([1, age], i * columns);
    if (area !== 'A10') x[i * columns + Number(area.slice(1)) - 9] = 1;
  });
  return { x, y: Float64Array.from(book, ({ y }) => y), columns };
}

it.each([
  ['in one round, without scans', 30_000, false],
  ['over shards', 70_000, true],
])('fits tied counts with a wide factor exactly %s', async (_, half, hasScans) => {
  const [book, work, store] = [tiedBook(2 * half), `${scratch()}/`, folderStore()];
  const steps = [];
  const run = ({ step }, input) => steps.push(step) && runStep(store, step, input);
  const inputs = [{ key: `${writeBook(book, [half, half])}/` }];
  await runFlow({ run, workers: 1 }, { work, task: 'fit', inputs, options: OPTIONS }, 'reduce');
  expect(steps.includes('scan')).toBe(hasScans);
  if (!hasScans) expect(steps.filter((step) => step === 'fit')).toHaveLength(1);

  const [design, { anchors, coefficients }] = [designOf(book), readJson(path.join(work, 'out'), 'model.json')];
  const levels = anchors.map((anchor) => anchor / 100);
  fitQuantiles(design, levels).coefficients.forEach((best, k) => {
    expect(lossOf(design, coefficients[anchors[k] - 1], levels[k]) / lossOf(design, best, levels[k])).toBeCloseTo(
      1,
      10,
    );
  });
});

it.each([
  [{ models: 4 }, 5],
  [{ models: 4, workers: 2 }, 1],
  [{ models: 2, workers: 7 }, 3],
])('gives a model a task for each anchor, or its share of the workers: %j', (room, count) => {
  const tasks = fitTasks({ model: 0, round: 0 }, [1, 25, 50, 75, 99], room);
  expect(tasks).toHaveLength(count);
  expect(tasks.flatMap(({ percentiles }) => percentiles).sort((a, b) => a - b)).toEqual([1, 25, 50, 75, 99]);
});
