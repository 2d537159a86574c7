import fs from 'node:fs';
import path from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { runJob } from '../../local/jobs.ts';
import { readJson, readScores, scratch, tauscore, writeCsv } from '../helpers.ts';
import { book, changed, fit, inFractions, inMiles } from './books.ts';

const BATCH = book(1000, 2);
const blanked = (rows) => changed(BATCH, (_, i) => (i < rows ? { Age: '' } : {}));

let model;
beforeAll(async () => {
  model = (await fit(book(2000, 1))).file;
});

const score = (drivers, job = {}) =>
  runJob({ task: 'score', inputs: [writeCsv(drivers)], model, out: scratch(), options: { evidence: 'off' }, ...job });

it.each([
  ['a feed in miles', changed(BATCH, inMiles), [], '"lnKm" seems to have changed units', 1000],
  ['a feed in fractions', changed(BATCH, inFractions), [], '"P_urban" seems to have changed units', 1000],
  [
    "scores far from training's",
    changed(BATCH, ({ Speed_km }) => ({ Speed_km: Speed_km + 900 })),
    [],
    "The scores' distribution is",
    1000,
  ],
  ['20 points more rejected rows', blanked(200), [], '20.0% of the rows were rejected, against 0.0%', 800],
  ['a batch with no usable row', blanked(1000), [], '100.0% of the rows were rejected', 0],
  ['a book 20% smaller', BATCH, ['--previous-rows', '1250'], "20.0% fewer than the previous run's 1,250", 1000],
  ['a book 25% larger', BATCH, ['--previous-rows', '800'], "25.0% more than the previous run's 800", 1000],
])('holds %s: exit 3, with the results and the reason written', async (_, drivers, flags, reason, scored) => {
  const out = scratch();
  const { status, stdout, stderr } = tauscore('score', writeCsv(drivers), '--model', model, ...flags, '--out', out);
  expect({ status, stderr }).toEqual({ status: 3, stderr: '' });
  expect(stdout.split('HELD')[1]).toContain(reason);
  expect(await readScores(out)).toHaveLength(scored);
  const { hold } = readJson(out, 'metrics.json');
  expect(hold).toEqual({ held: true, reasons: expect.arrayContaining([expect.stringContaining(reason)]) });
  expect(readJson(out, 'manifest.json').hold).toEqual(hold);
  expect(fs.readFileSync(path.join(out, 'report.html'), 'utf8')).toContain(reason.split(/["']/).at(-1));
});

it('notes a batch of young drivers, and exits 0', () => {
  const [young, out] = [book(6000, 3).filter(({ Age }) => Age < 22), scratch()];
  const { status, stdout } = tauscore('score', writeCsv(young), '--model', model, '--out', out);
  expect(status).toBe(0);
  expect(stdout).toMatch(/Notes:\n {2}- "Age" is distributed differently/);
  expect(readJson(out, 'metrics.json')).toMatchObject({
    drift: { alarm: false, columns: [{ column: 'Age', kind: 'mix' }] },
    hold: { held: false },
  });
});

it('lets a run through just inside each limit', async () => {
  expect((await score(blanked(199), { previousRows: 1249 })).hold).toEqual({ held: false, reasons: [] });
});

it("takes the config's limits", async () => {
  const options = (hold) => ({ options: { evidence: 'off', hold } });
  expect((await score(blanked(60), options({ extraRejected: 5 }))).hold.held).toBe(true);
  expect((await score(BATCH, { ...options({ shrinkage: 60 }), previousRows: 2000 })).hold.held).toBe(false);
  expect((await score(changed(BATCH, inMiles), options({ drift: 100 }))).hold.held).toBe(false);
  expect((await score(changed(BATCH, inFractions), options({ drift: 100 }))).hold.held).toBe(false);
});

it('gives the same scores again from the model and inputs that a result names', async () => {
  const [folder, first] = [scratch('book'), scratch()];
  writeCsv(BATCH.slice(0, 400), path.join(folder, 'a.csv'));
  writeCsv(BATCH.slice(400), path.join(folder, 'b.csv'));
  await score([], { inputs: [folder], out: first });
  const manifest = readJson(first, 'manifest.json');
  expect(manifest.model.dataHash).toBe(readJson(model).dataHash);

  for (const named of [manifest.model.key, path.join(first, 'model.json')]) {
    const out = scratch();
    await score([], { inputs: manifest.inputs.map(({ key }) => key), model: named, out });
    expect(await readScores(out)).toEqual(await readScores(first));
    expect(readJson(out, 'manifest.json').inputs).toEqual(manifest.inputs);
  }
});
