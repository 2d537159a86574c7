import { expect, test } from 'vitest';
import { readJson } from '../../shared/storage/object-store.ts';
import { csv } from './books.ts';
import { localRun, localScores } from './command-line.ts';
import { tasksOf } from './emulator/interpreter.ts';
import { checkedStack, eventsOf, portfolioWith } from './harness.ts';

const OPTIONS = { anchors: '0.01,0.5,0.99' };
const SCORECARD_STEPS = ['sortTrips', 'totalTrips', 'combine'];
const BOOK = { 'book.csv': csv(600, 1) };
const FILE = csv(100, 2);

const [stack, local] = await Promise.all([checkedStack(), localRun(BOOK, OPTIONS)]);
const fileScores = await localScores({ 'file.csv': FILE }, local.model);

/** One place in the code that writes: a function, an operation, and the kind of key. */
function placeOf({ caller, operation, key }) {
  const isOneOfMany =
    operation === 'CopyObject' ||
    key.includes('/listings/') ||
    /^models\/.*\/(model|coefficients|metrics|report)\.\w+$/.test(key);
  const name = isOneOfMany || key.includes('--', key.lastIndexOf('/')) ? '' : key.split('/').at(-1).replace(/\d+/g, '');
  return `${caller} ${operation} ${key.split('/')[0]} ${name}`;
}

/** Kills at each place not yet tried, but no function more often than it is retried. */
function killer(tried) {
  const kills = new Map();
  const dead = new Set();
  return (call) => {
    const count = kills.get(call.caller) ?? 0;
    if (!call.isWrite || dead.has(call.sandbox) || count === (['nightly', 'dispatch'].includes(call.caller) ? 2 : 5))
      return undefined;
    const fault = ['kill-before', 'kill-after'].find((when) => !tried.has(`${when} ${placeOf(call)}`));
    if (!fault) return undefined;
    tried.add(`${fault} ${placeOf(call)}`);
    kills.set(call.caller, count + 1);
    dead.add(call.sandbox);
    return fault;
  };
}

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
    (name) => !SCORECARD_STEPS.includes(name),
  );
  const victims = new Set([...tried].map((kill) => kill.split(' ', 2).join(' ')));
  expect(victims).toEqual(new Set(functions.flatMap((name) => [`kill-before ${name}`, `kill-after ${name}`])));
});
