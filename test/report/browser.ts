import { chromium } from 'playwright-core';
import { findBrowser } from '../../scripts/browser.mjs';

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
