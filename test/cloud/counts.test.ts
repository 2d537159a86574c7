import { expect, test } from 'vitest';
import { TRUE_TERMS, trueDrivers } from '../../bench/true-books.ts';
import { csvOf } from './books.ts';
import { localRun } from './command-line.ts';
import { checkedStack, invocationsOf, portfolioWith } from './harness.ts';

const OPTIONS = { formula: `y ~ ${TRUE_TERMS}` };
const DRIVERS = trueDrivers('territory counts', 3000, 1).map(({ truth, ...driver }, i) =>
  i === 7 ? { ...driver, urban: 9999999 } : driver,
);
const BOOK = { 'a.csv': csvOf(DRIVERS.slice(0, 1000)), 'b.csv': csvOf(DRIVERS.slice(1000)) };

const [stack, local] = await Promise.all([checkedStack(), localRun(BOOK, OPTIONS)]);

test("counts in 400 territories get the command line's scores, from one Lambda for each anchor", async () => {
  const portfolio = await portfolioWith(stack, 'counts', BOOK, OPTIONS);
  const run = await portfolio.night();
  expect(run).toMatchObject({ state: 'succeeded', rows: { scored: 2999, rejected: 1 } });
  expect(await portfolio.scores(run)).toEqual(local.scores);
  const { anchors, method } = JSON.parse(Buffer.from(local.model).toString());
  expect(method.adjustments).toHaveLength(3);
  const fitted = invocationsOf(stack, 'fit', run.id).map(({ event }) => event.percentiles);
  expect(fitted.sort(([a], [b]) => a - b)).toEqual(anchors.map((anchor) => [anchor]));
});
