import { chromium } from 'playwright-core';
import { expect } from 'vitest';
import { findBrowser } from '../../scripts/browser.mjs';

export const HOSTILE = '</script><img src=x onerror=alert(1)>';
/** A phone's and a desktop's. */
export const WIDTHS = [375, 1280];

/** Shows a page, and checks what must hold of every one. No report may name a driver, whose ids are `policy-1` and on. */
export async function shownSoundly(show, markup, width = WIDTHS[0]) {
  const { tab, problems } = await show(markup, width);
  expect(problems).toEqual([]);
  expect(await tab.locator('script, img, iframe, a').count()).toBe(0);
  expect(await tab.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
  expect(markup).not.toMatch(/NaN|Infinity|undefined|\[object|policy-\d/);
  expect(Buffer.byteLength(markup)).toBeLessThan(2e6);
  return tab;
}

/**
 * Starts the system's Chromium for `use`, which gets a function that shows a page at some width. `problems` collects
 * that page's console errors and attempted requests.
 */
export async function openInBrowser(use) {
  const executablePath = await findBrowser();
  const browser = await chromium.launch({ executablePath });
  try {
    await use(async (markup, width = 1200) => {
      const tab = await browser.newPage({ viewport: { width, height: 800 }, offline: true });
      const problems = [];
      tab.on('console', (message) => message.type() === 'error' && problems.push(message.text()));
      tab.on('request', (request) => problems.push(request.url()));
      await tab.setContent(markup);
      return { tab, problems };
    });
  } finally {
    await browser.close();
  }
}
