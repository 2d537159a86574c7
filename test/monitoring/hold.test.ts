import fs from 'node:fs';
import path from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { runJob } from '../../local/jobs.ts';
import { SIMULATED_FORMULA } from '../../shared/simulation/simulated-drivers.ts';
import { readCsv, readJson, readScores, scratch, tauscore, writeCsv } from '../helpers.ts';
import { book, changed, everyTwelfth, fit, inFractions, inMiles, MILE } from './books.ts';

const BATCH = book(1000, 2);
const blanked = (rows) => changed(BATCH, (_, i) => (i < rows ? { Age: '' } : {}));

let model;
beforeAll(async () => {
  model = (await fit(book(2000, 1))).file;
});

const score = (drivers, job = {}) =>
  runJob({ task: 'score', inputs: [writeCsv(drivers)], model, out: scratch(), options: { evidence: 'off' }, ...job });

it.each([
  ['a feed in miles', changed(BATCH, inMiles), [], '"lnKm" may have changed units', 1000],
  ['a feed in fractions', changed(BATCH, inFractions), [], '"P_urban" may have changed units', 1000],
  ['dead sensors', changed(BATCH, everyTwelfth(0)), [], 'of the drivers rank in the lowest 1% of their peers', 1000],
  ['5 points more rejected rows', blanked(50), [], '5.0% of the rows were rejected, against 0.0%', 950],
  ['a book twice over', [...BATCH, ...BATCH], [], '50.0% of the rows repeat an id', 2000],
  ['a batch with no usable row', blanked(1000), [], '100.0% of the rows were rejected', 0],
  ['a book 20% smaller', BATCH, ['--previous-rows', '1250'], '20.0% fewer than the 1,250 before', 1000],
  ['a book 25% larger', BATCH, ['--previous-rows', '800'], '25.0% more than the 800 before', 1000],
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
  expect((await score(blanked(49), { previousRows: 1249 })).hold).toEqual({ held: false, reasons: [] });
});

it('allows a small batch its one bad row, unless that is all it has', async () => {
  expect((await score(blanked(1).slice(0, 14))).hold.held).toBe(false);
  expect((await score(blanked(1).slice(0, 1))).hold.held).toBe(true);
});

it('lets ids repeat as they did in training, and points to trips', async () => {
  const monthly = (drivers) => changed(drivers, (_, i) => ({ id: i >> 2 }));
  const { file, metrics } = await fit(monthly(book(2000, 1)));
  expect(metrics.warnings).toContainEqual(expect.stringMatching(/repeated in 1,500 rows.*If the rows are trips/));
  const { hold, warnings } = await score(monthly(BATCH), { model: file });
  expect(hold.held).toBe(false);
  expect(warnings).toContainEqual(expect.stringContaining('If the rows are trips'));
});

it('holds postcodes that were recoded, but not as many new ones as thin postcodes bring', async () => {
  const placed = (drivers, prefix) =>
    changed(drivers, ({ Age, P_night }) => ({ postcode: prefix + (Math.round(100 * (Age + 37 * P_night)) % 1000) }));
  const options = { formula: `${SIMULATED_FORMULA} + postcode` };
  const job = { model: (await fit(placed(book(2000, 1), 'P'), options)).file };
  const { hold, flags } = await score(placed(BATCH, 'P'), job);
  expect(flags.new_category).toBeGreaterThan(100);
  expect(hold.held).toBe(false);
  expect((await score(placed(BATCH, 'Q'), job)).hold.reasons).toEqual([
    expect.stringMatching(/^100.0% of the rows are in a new category/),
  ]);
});

it('compares a weighted model like with like', async () => {
  // The weights favour one category, and those who speed.
  const weighted = changed(book(3000, 1), ({ Male, Speed_km }) => ({
    sex: 'fm'[Male],
    w: (Male ? 5 : 1) * (Speed_km > 1000 ? 4 : 1),
  }));
  const job = { model: (await fit(weighted, { formula: 'log(Speed_km) ~ lnKm + sex', weights: 'w' })).file };
  expect((await score(weighted, job)).drift).toMatchObject({
    alarm: false,
    columns: [],
    scores: { distance: expect.closeTo(0, 1) },
  });
  const men = weighted.filter(({ Male }) => Male);
  expect((await score(men, job)).drift.columns).toContainEqual(expect.objectContaining({ column: 'sex' }));
});

it.each(['smooth', 'counts'])('monitors the %s model of release 0.1.0', async (name) => {
  const job = { model: path.join(import.meta.dirname, '../released/0.1.0', name) };
  const drivers = readCsv(`${job.model}.csv`);
  expect(await score(drivers, job)).toMatchObject({ hold: { held: false }, drift: { columns: [] } });
  expect(
    await score(
      changed(drivers, ({ km }) => ({ km: km / MILE })),
      job,
    ),
  ).toMatchObject({
    hold: { held: true },
    drift: { columns: [{ column: 'km', kind: 'units' }] },
  });
});

it("takes the config's limits", async () => {
  const options = (hold) => ({ options: { evidence: 'off', hold } });
  expect((await score(blanked(30), options({ extraRejected: 2 }))).hold.held).toBe(true);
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
