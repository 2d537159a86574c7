import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { runStudyJob } from '../../dist/index.js';
import { book } from '../evidence/book.ts';
import { run } from '../evidence/run.ts';
import { scratch, writeCsv } from '../helpers.ts';
import { HOSTILE, openInBrowser, shownSoundly, WIDTHS } from './browser.ts';

const DRIVERS = book(2500).map((driver, i) => ({ ...driver, driver: `policy-${i}`, claims: 1 }));
const reportIn = (out) => fs.readFileSync(path.join(out, 'report.html'), 'utf8');
const reportOf = async (...args) => reportIn((await run(...args)).out);

test('a report leads with its verdict and the book, and draws every section', async () => {
  const drivers = DRIVERS.map((driver, i) => (i === 0 ? { ...driver, km: -1 } : driver));
  const markup = await reportOf(drivers, { claims: 'claims' });
  await openInBrowser(async (show) => {
    const tab = await shownSoundly(show, markup);
    expect(await tab.locator('main > :first-child').textContent()).toMatch(/^Review 1 point.*no link to claims/);
    expect(await tab.locator('h2').allTextContents()).toEqual([
      'The book',
      'Score distribution',
      'Checks',
      'The data',
      'Reference chart',
      'Groups',
      'Claims lift',
      'Coefficients',
      'Calibration',
      'Interpolation error',
      'The model',
    ]);
    expect(await tab.locator('th').allTextContents()).toEqual(
      expect.arrayContaining(['Level 0.25', 'Level 0.5', 'Level 0.75']),
    );
    const drawnWidths = await tab.evaluate(() =>
      Array.from(document.querySelectorAll('.chart'), (chart) =>
        Math.max(
          ...Array.from(chart.querySelectorAll('g:has(> path, > rect, > circle)'), (mark) => mark.getBBox().width),
        ),
      ),
    );
    expect(drawnWidths).toHaveLength(12);
    expect(Math.min(...drawnWidths)).toBeGreaterThan(100);
  });
});

test('a report says where it came from, who was rejected, and what the data and its baselines were', async () => {
  // A feed that loses the distance of one southern driver in three.
  const drivers = DRIVERS.map((driver, i) =>
    driver.region === 'south' && i % 3 === 0 ? { ...driver, km: '' } : driver,
  );
  const { out, input, model, metrics } = await run(drivers);
  const south = drivers.filter(({ region }) => region === 'south');
  const rejected = south.filter(({ km }) => km === '').length;
  expect(metrics.rejectedBy.map(({ column }) => column)).toEqual(['speeding', 'urban', 'region']);
  expect(metrics.rejectedBy[2].groups).toContainEqual({ label: 'south', rows: south.length, rejected });
  await openInBrowser(async (show) => {
    for (const width of WIDTHS) {
      const tab = await shownSoundly(show, reportIn(out), width);
      const textOf = (title) => tab.locator(`section:has(> h2:text-is("${title}"))`).innerText();
      const book = await textOf('The book');
      expect(book).toMatch(/Run on \d{4}-\d\d-\d\d \d\d:\d\d UTC by tauscore \d/);
      expect(book).toContain(`from ${input}, with model ${model.checksum}.`);
      expect(book).toContain(`Rejected for km: missing\t${rejected}\t`);
      expect(book).toContain(`region\t${((100 * rejected) / south.length).toFixed(1)}% (south)`);
      expect(await textOf('The data')).toContain(`region\t${model.encoding.variables[2].categories[0].label}\t`);
    }
  });
});

test('hostile names and labels show as text after run, fit, score and study', async () => {
  const drivers = DRIVERS.map(({ region, ...rest }) => ({ ...rest, [HOSTILE]: region === 'south' ? HOSTILE : region }));
  const options = { formula: `log(speeding) ~ log(km) + \`${HOSTILE}\`` };
  const fitted = await run(drivers, options, { task: 'fit' });
  const study = scratch();
  await runStudyJob({ inputs: [writeCsv(drivers.slice(0, 300))], out: study, options: { ...options, id: 'driver' } });
  const reports = [
    await reportOf(drivers, options),
    reportIn(fitted.out),
    await reportOf(drivers, {}, { model: fitted.out }),
    reportIn(study),
  ];
  await openInBrowser(async (show) => {
    for (const markup of reports) {
      await shownSoundly(show, markup, WIDTHS[1]);
      const tab = await shownSoundly(show, markup);
      expect(await tab.locator('figcaption').allTextContents()).toContain(`${HOSTILE}[north]`);
    }
    expect(await (await show(reports[0])).tab.locator('td').allTextContents()).toContain(HOSTILE);
  });
});

test('awkward models still give a sound page', async () => {
  const mostlyZero = DRIVERS.map((driver, i) => ({ ...driver, speeding: i % 5 === 0 ? driver.speeding : 0 }));
  const wide = DRIVERS.map((driver, i) => ({ ...driver, zone: `zone ${i % 40}`, agent: `agent ${i % 120}` }));
  const reports = [
    await reportOf(mostlyZero),
    await reportOf(wide, { formula: 'log(speeding) ~ ns(km, 4) + zone', groups: 'agent,age' }),
    await reportOf(DRIVERS, { formula: 'speeding ~ 1' }),
    await reportOf(DRIVERS.slice(0, 4), { formula: 'speeding ~ km', claims: 'copies' }),
  ];
  await openInBrowser(async (show) => {
    for (const markup of reports) await shownSoundly(show, markup);
  });
  expect(reports[0]).toMatch(/before relying on these scores.*80% of drivers tie with their peers/);
  expect(reports[0]).toContain('10th to 75th');
  // Paths, terms and groups are capped, so the page does not grow with the model.
  expect(reports[1].match(/<figure>/g).length).toBeLessThan(22);
  expect(reports[3]).toContain('was not validated');
});

test('a model that fails a check is not called sound', async () => {
  expect(await reportOf(DRIVERS)).toContain('The scores pass every check');
  expect(await reportOf(DRIVERS, { anchors: '2', interpolation: 'linear' })).toContain('Do not rely on these scores');
});
