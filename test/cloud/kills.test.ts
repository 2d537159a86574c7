import { expect, test } from 'vitest';
import { readJson } from '../../shared/storage/object-store.ts';
import { csv, csvOf, drivers, parquet } from './books.ts';
import { localRun, localScores } from './command-line.ts';
import { tasksOf } from './emulator/interpreter.ts';
import { checkedStack, eventsOf, fittedPortfolio, portfolioWith } from './harness.ts';
import { killer, SCORECARD_STEPS, SHARDED_STEPS } from './killer.ts';

const OPTIONS = { anchors: '0.01,0.5,0.99' };
const BOOK = { 'book.csv': csv(600, 1) };
const FILE = csv(100, 2);

const [stack, local] = await Promise.all([checkedStack(), localRun(BOOK, OPTIONS)]);
const fileScores = await localScores({ 'file.csv': FILE }, local.model);

test('every function, killed before and after each of its writes, loses and doubles nothing', async () => {
  const tried = new Set();
  for (let round = 0, known = -1; tried.size > known; round++) {
    known = tried.size;
    stack.intercept = killer(tried);
    const portfolio = await portfolioWith(stack, `round${round}`, BOOK, OPTIONS);
    const drop = await portfolio.drop('file.csv', FILE);
    const refused = await portfolio.drop('empty.csv', '');
    const event = { time: '2027-01-02T04:00:00Z', portfolio: portfolio.name };
    await stack.lambdas.invokeAsync('nightly', event);
    const [night, ...earlier] = await portfolio.runs();

    expect(earlier).toEqual([refused, drop]);
    expect(await portfolio.scores(drop)).toEqual(fileScores);
    expect(await portfolio.scores(night)).toEqual(local.scores);
    expect(await portfolio.resultJson(refused, 'error.json')).toMatchObject({
      reasons: [expect.stringContaining('empty.csv')],
    });
    expect(await readJson(stack.bucket, `results/${portfolio.name}/latest.json`)).toMatchObject({ run: night.id });
    expect(await portfolio.current()).toMatchObject({ history: [{ by: drop.id }] });
    expect((await stack.request(`GET /portfolios/${portfolio.name}/models`)).body.versions).toHaveLength(1);
    for (const run of [drop, night]) expect(eventsOf(stack, run.id).length).toBeGreaterThanOrEqual(1);
  }

  const definition = JSON.parse(stack.template.one('AWS::StepFunctions::StateMachine').properties.DefinitionString);
  const functions = ['drop', 'dispatch', 'nightly', ...tasksOf(definition).map(([name]) => name)].filter(
    (name) => ![...SCORECARD_STEPS, ...SHARDED_STEPS].includes(name),
  );
  const victims = new Set([...tried].map((kill) => kill.split(' ', 2).join(' ')));
  expect(victims).toEqual(new Set(functions.flatMap((name) => [`kill-before ${name}`, `kill-after ${name}`])));
});

test("so do the steps of a large book's fit, which a wild value has surveyed several times", async () => {
  const wild = csvOf(drivers(10, 5).map((driver, i) => (i === 0 ? { ...driver, P_urban: 9_999_999 } : driver)));
  const book = { 'a.parquet': parquet(125_000, 3), 'b.parquet': parquet(125_000, 4), 'c.csv': wild };
  const steps = [...SHARDED_STEPS, 'chooseAnchors'];
  const tried = new Set();
  const kill = killer(tried);
  stack.intercept = (call) => (steps.includes(call.caller) ? kill(call) : undefined);
  const portfolio = await fittedPortfolio(stack, 'large', book, OPTIONS);
  const { version } = await portfolio.current();
  const { coefficients, training } = await readJson(stack.bucket, `models/large/${version}/model.json`);
  const expected = JSON.parse(Buffer.from((await localRun(book, OPTIONS)).model).toString()).coefficients;
  expect(coefficients).toEqual(expected.map((level) => level.map((value) => expect.closeTo(value, 8))));
  expect(training).toMatchObject({ rejected: 1, repeated: 0 });
  expect(await portfolio.night()).toMatchObject({ state: 'succeeded', rows: { scored: 250_009 } });
  const victims = new Set([...tried].map((each) => each.split(' ', 2).join(' ')));
  expect(victims).toEqual(new Set(steps.flatMap((name) => [`kill-before ${name}`, `kill-after ${name}`])));
});
