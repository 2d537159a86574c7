import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { runPriceJob } from '../../dist/index.js';
import { scratch, writeCsv } from '../helpers.ts';
import { HOSTILE, openInBrowser, shownSoundly, WIDTHS } from '../report/browser.ts';
import { policies, resultOf, scoresOf } from './books.ts';

const ROWS = policies().map((row, i) => ({
  ...row,
  driver: `policy-${i}${HOSTILE}`,
  cost: 900 * row.claims,
  [HOSTILE]: i < 5 ? 'a few' : i % 2 ? HOSTILE : 'x'.repeat(200),
}));

async function exhibitOf(rows, options, table = undefined) {
  const out = scratch();
  const inputs = [writeCsv(rows, scratch('<img src=x>.csv'))];
  await runPriceJob({ result: resultOf(scoresOf(ROWS.slice(1))), inputs, out, table, options });
  return { out, markup: fs.readFileSync(path.join(out, 'report.html'), 'utf8') };
}

test('the exhibit draws every part, with hostile text as text, on a phone and on a desktop', async () => {
  const options = { claims: 'claims', tariff: 'tariff', claimAmount: 'cost', protected: [HOSTILE] };
  const { out, markup } = await exhibitOf(ROWS, options);
  const awkward = [
    await exhibitOf(ROWS, { groups: [HOSTILE] }, path.join(out, 'bands.csv')),
    await exhibitOf(
      ROWS.map((row) => ({ ...row, claims: 0, cost: 0 })),
      options,
    ),
    await exhibitOf(ROWS.slice(0, 2), options),
    await exhibitOf(ROWS, { claims: 'claims', bands: 20 }),
  ];
  await openInBrowser(async (show) => {
    for (const width of WIDTHS) {
      const tab = await shownSoundly(show, markup, width);
      expect(await tab.locator('h2').allTextContents()).toEqual([
        'The table',
        'Actual against expected claims',
        'Loss ratios',
        'Premium changes',
        'Groups',
        'Method',
        'Data',
      ]);
      expect(await tab.locator('.chart').count()).toBe(3);
      expect(await tab.locator('th').allTextContents()).toContain(`${HOSTILE} (protected)`);
      const cells = await tab.locator('td').allTextContents();
      expect(cells).toEqual(expect.arrayContaining([HOSTILE, '1,000 × 0.8000', '800.0']));
      expect(cells).not.toContain('a few');
    }
    for (const other of awkward) await shownSoundly(show, other.markup);
  });
});
