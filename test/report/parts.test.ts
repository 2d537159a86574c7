import { expect, test } from 'vitest';
import { barChart, intervalChart, xyChart } from '../../shared/evidence/report/charts.ts';
import { html } from '../../shared/evidence/report/html.ts';
import {
  formatCount,
  formatNumber,
  formatPercent,
  formatPValue,
  formatTick,
} from '../../shared/evidence/report/numbers.ts';
import { page } from '../../shared/evidence/report/page.ts';
import { facts, figure, figures, section, table, verdict } from '../../shared/evidence/report/parts.ts';
import { openInBrowser } from './browser.ts';

function pageLabelled(label) {
  const points = [1, 2, 3].map((x) => ({ x, y: x * x, low: x * x - 1, high: x * x + 1 }));
  const axis = { label, reference: 2 };
  const charts = [
    xyChart({
      x: axis,
      y: axis,
      diagonal: true,
      series: [
        { name: label, points },
        { points, shape: 'dots' },
      ],
    }),
    barChart({ x: axis, y: axis, labels: [label, label], series: [{ name: label, values: [1, 2] }] }),
    intervalChart({ x: axis, labels: [label], series: [{ name: label, values: [{ value: 1, low: 0, high: 3 }] }] }),
  ];
  const body = section(
    label,
    verdict('good', label, [label]),
    facts([[label, label]]),
    table([label], [{ heading: label, cell: (row) => row }]),
    figures(charts.map((chart) => figure(label, chart, label))),
  );
  return page({ title: label, subtitle: label, body, footer: label });
}

test('hostile labels stay text in every part, and the page fits a phone', async () => {
  const labels = ['plain', '</script><img src=x onerror=alert(1)>', '"><b>&lt;', "</title></svg><i a='"];
  await openInBrowser(async (show) => {
    const elementCounts = new Set();
    for (const label of labels) {
      const { tab, problems } = await show(pageLabelled(label), 375);
      expect(problems).toEqual([]);
      expect(await tab.title()).toBe(label);
      expect(await tab.locator('td').textContent()).toBe(label);
      expect(await tab.locator('.chart [aria-label="x-axis label"]').allTextContents()).toEqual([label, label, label]);
      expect(await tab.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
      elementCounts.add(await tab.locator('*:not(text)').count());
    }
    expect(elementCounts.size).toBe(1);
  });
});

test('the policy stops a script that did get into the page', async () => {
  await openInBrowser(async (show) => {
    const { tab, problems } = await show(page({ title: 'kept', body: html`<script>document.title = 'ran'</script>` }));
    expect(await tab.title()).toBe('kept');
    expect(problems.join()).toContain('Content Security Policy');
  });
});

test('nested markup is kept, and absent content leaves nothing', () => {
  expect(html`<p>${[html`<b>${'<'}</b>`, 0, false, undefined]}</p>`.markup).toBe('<p><b>&#60;</b>0</p>');
});

test('charts of no data or of missing values hold no NaN', () => {
  const points = [{ x: 1, y: Number.NaN }];
  const charts = [
    xyChart({ x: {}, y: {}, series: [], diagonal: true }),
    xyChart({ x: {}, y: {}, series: [{ points }, { points, shape: 'dots' }] }),
    barChart({ x: {}, y: {}, labels: [], series: [{ values: [] }] }),
    intervalChart({ x: {}, labels: ['a'], series: [{ values: [{ value: Number.NaN }] }] }),
  ];
  for (const chart of charts) expect(chart.markup).not.toMatch(/NaN|Infinity/);
});

test('numbers are formatted for reading', () => {
  expect([0, 0.012345, 1.5, 9.999, -12345.6, 1.2e-7, null, Number.NaN].map((value) => formatNumber(value))).toEqual([
    '0',
    '0.0123',
    '1.50',
    '10.0',
    '−12,346',
    '1.20e−7',
    '–',
    '–',
  ]);
  expect([formatCount(1234567), formatPercent(0.1234), formatPercent(-1e-9)]).toEqual(['1,234,567', '12.3%', '0.0%']);
  expect([0.0004, 0.05].map(formatPValue)).toEqual(['< 0.001', '0.050']);
  expect([0.1 + 0.2, 2019, 12000, -1.5e6, 2e-7].map((value) => formatTick(value))).toEqual([
    '0.3',
    '2019',
    '12k',
    '−1.5M',
    '2e−7',
  ]);
  expect([formatTick(5000, 15_000), formatPercent(0.0002)]).toEqual(['5k', '< 0.1%']);
});
