import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { errorFromTruth, TRUE_TERMS, trueDrivers } from '../../bench/true-books.ts';
import { runFlow } from '../../shared/pipeline/flow.ts';
import { auditSample } from '../../shared/pipeline/sample/audit-sample.ts';
import { runStep } from '../../shared/pipeline/step-runner.ts';
import { mostSurveys } from '../../shared/pipeline/surveys/surveyor.ts';
import { Workspace } from '../../shared/pipeline/workspace/workspace.ts';
import { folderStore } from '../../shared/storage/folder-store.ts';
import { readJson, readScores, scratch, shuffled } from '../helpers.ts';
import { writeBook } from './books.ts';

// Two shards.
const SIZES = [70_000, 70_000];
const ROWS = 140_000;
const OPTIONS = { formula: `y ~ ${TRUE_TERMS}`, id: 'id', anchors: '0.01,0.25,0.5,0.75,0.99', evidence: 'off' };

/** Runs the steps on this thread, and notes what each call read. */
async function run(book, sizes, options = {}, { last = undefined, ...job } = {}) {
  const [folder, work, store] = [writeBook(book, sizes), `${scratch()}/`, folderStore()];
  const calls = [];
  const step = ({ step }, input) => {
    const reads = [];
    calls.push({ step, reads });
    const read = (key, range) => reads.push(path.basename(key)) && store.read(key, range);
    return runStep({ ...store, read }, step, input);
  };
  const input = { work, task: 'run', inputs: [{ key: `${folder}/` }], options: { ...OPTIONS, ...options }, ...job };
  await runFlow({ run: step, workers: 1 }, input, last);
  const callsOf = (name) => calls.filter((call) => call.step === name);
  const readersOf = (name) => [
    ...new Set(calls.filter(({ reads }) => reads.some((key) => name.test(key))).map((call) => call.step)),
  ];
  return { work, space: new Workspace(store, work), out: path.join(work, 'out'), callsOf, readersOf };
}

const ROW_FILES = /^(raw|training|extras|keys|ids)-\d/;
const scoresOf = async ({ out }) => (await readScores(out)).map(({ score }) => score);

describe('a book of several shards', () => {
  it('is surveyed once if it is an ordinary one', async () => {
    const { callsOf, readersOf, out } = await run(trueDrivers('smooth', ROWS, 1), SIZES);
    expect(['surveyRows', 'chooseAnchors', 'countIds'].map((step) => callsOf(step).length)).toEqual([2, 1, 0]);
    expect(readersOf(/^(keys|ids)-/)).toEqual(['surveyRows']);
    expect(readJson(out, 'model.json').interpolation.rows).toBe(50_000);
  });

  it('is read only in parts, with zeros, thin categories, a wild value, repeated ids and a redundant column', async () => {
    const book = trueDrivers('territory zeros', ROWS, 2, 900).map((driver, i) => ({
      ...driver,
      id: `D${i % 100_000}`,
      rural: 100 - driver.urban,
    }));
    book[5].urban = 9_999_999;
    const { space, readersOf, out } = await run(book, SIZES, { formula: `${OPTIONS.formula} + rural` });
    const beforeAndAfterFit = readersOf(ROW_FILES).filter((step) => !['scan', 'fit'].includes(step));
    expect(beforeAndAfterFit).toEqual(['filterRows', 'surveyRows', 'score']);
    expect(readJson(out, 'metrics.json').warnings.join()).toMatch(
      /39,999 repeated ids, on 79,998 rows.*rural was dropped/,
    );

    const planned = await space.ofModel(0).get('fitPlan');
    expect(planned.anchorRows).toBe(book.filter(({ y }, i) => y > 0 && i !== 5).length);
    const alone = await auditSample(space, {
      plan: await space.get('plan'),
      schema: await space.get('schema'),
      model: 0,
    });
    expect(planned.encoding.shifts).toEqual(alone.encoding.shifts);
    expect(planned.encoding.stage.floor.chance.shifts).toEqual(alone.encoding.stage.floor.chance.shifts);
  });

  it('scores identical counts without ids truly, and alike in any order', async () => {
    const drivers = trueDrivers('counts', ROWS / 20, 3);
    const book = Array.from({ length: ROWS }, (_, place) => ({ ...drivers[place % drivers.length], place }));
    const mixed = shuffled(book);
    const first = await run(book, SIZES, { id: undefined });
    const [scores, others] = [
      await scoresOf(first),
      await scoresOf(await run(mixed, [100_000, 40_000], { id: undefined })),
    ];
    expect(first.readersOf(/^extras-\d/)).toEqual(['surveyRows']);
    expect(errorFromTruth(book, scores)).toBeLessThan(2);
    expect(others.filter((score, i) => score !== scores[mixed[i].place])).toEqual([]);
  });

  it("has its ids counted once for all of a scorecard's behaviours, which may need different surveys", async () => {
    const amounts = trueDrivers('amounts with zeros', ROWS, 7);
    const book = trueDrivers('smooth', ROWS, 8).map((driver, i) => ({ ...driver, phone: amounts[i].y }));
    const card = { formula: undefined, behaviours: ['y', 'phone'], distance: 'km' };
    const { callsOf, readersOf } = await run(book, SIZES, card);
    expect(readersOf(/^(keys|ids)-/)).toEqual(['surveyRows']);
    const keyReads = callsOf('surveyRows').map(({ reads }) => reads.filter((key) => key.startsWith('keys-')).length);
    expect(keyReads).toEqual([2, 2, 0, 0]);
    expect(callsOf('chooseAnchors')).toHaveLength(3);
  });

  it('is read by the planning itself once the history has room for no more surveys', async () => {
    const book = trueDrivers('amounts with zeros', ROWS, 4);
    const { space, work } = await run(book, SIZES, {}, { last: 'surveyRows' });
    const round = mostSurveys(1) - 1;
    // As if the first survey had been the last allowed.
    const model = space.ofModel(0);
    await model.write('kept', round, await model.read('kept', 0));
    for (const part of [0, 1]) await model.write('answer', `${round}-${part}`, await model.read('answer', `0-${part}`));
    await runStep(space.store, 'chooseAnchors', { work, model: 0, round });
    expect((await model.get('fitPlan')).anchorRows).toBe(book.filter(({ y }) => y > 0).length);
  });
});

it('spends no task on a small book', async () => {
  const book = trueDrivers('territory zeros', 3000, 5);
  const { callsOf } = await run(book.with(0, { ...book[0], urban: 9_999_999 }));
  const steps = ['planSurvey', 'surveyRows', 'chooseAnchors', 'countIds'];
  expect(steps.map((step) => callsOf(step).length)).toEqual([1, 0, 1, 0]);
});

describe('the ids of many scored rows', () => {
  const book = trueDrivers('smooth', 250_000, 6).map((driver, i) => ({ ...driver, id: `D${i % 249_000}`, weight: 1 }));
  const REPEATS = '1,000 repeated ids, on 2,000 rows';

  it('are counted by range', async () => {
    const model = { key: path.join((await run(book.slice(0, 2000))).out, 'model.json') };
    const { out, callsOf, readersOf } = await run(book, undefined, {}, { task: 'score', model, options: { id: 'id' } });
    expect([callsOf('countIds').length, readersOf(/^ids-/)]).toEqual([2, ['countIds']]);
    expect(readJson(out, 'metrics.json').warnings.join()).toContain(REPEATS);
  });

  it('are not counted again if the fit had the same', async () => {
    const { out, readersOf } = await run(book, undefined, { weights: 'weight' });
    expect(readersOf(/^(keys|ids)-/)).toEqual(['surveyRows']);
    expect(readJson(out, 'metrics.json').warnings.join()).toContain(REPEATS);
  });
});
