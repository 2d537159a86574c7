// Finds a browser for the tests of the reports: the user's own Chrome or Chromium, or else one that it installs.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import path from 'node:path';

const NAMES = ['google-chrome', 'google-chrome-stable', 'chromium', 'chromium-browser'];
const USUAL_PLACES = [
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  '/Applications/Chromium.app/Contents/MacOS/Chromium',
  ...['PROGRAMFILES', 'PROGRAMFILES(X86)', 'LOCALAPPDATA'].map((variable) =>
    path.join(process.env[variable] ?? '', 'Google/Chrome/Application/chrome.exe'),
  ),
];

/** The path of a browser that is already here, if there is one. */
export async function findBrowser() {
  const onPath = (process.env.PATH ?? '')
    .split(path.delimiter)
    .flatMap((folder) => NAMES.map((name) => path.join(folder, name)));
  const { chromium } = await import('playwright-core');
  return [process.env.CHROME_PATH ?? '', ...onPath, ...USUAL_PLACES, chromium.executablePath()].find(existsSync);
}

/** The system's packages bring the browser's libraries too, but only root may install them. */
export async function ensureBrowser() {
  const asRoot = process.getuid?.() === 0 ? ['apt-get update -qq && apt-get install -y -qq chromium'] : [];
  for (const command of [...asRoot, 'npx playwright-core install chromium']) {
    if (await findBrowser()) return;
    console.error(`The tests need Chrome or Chromium, so: ${command}`);
    spawnSync(command, { shell: true, stdio: 'inherit' });
  }
  if (!(await findBrowser())) throw new Error('Install Chrome or Chromium, or set CHROME_PATH to one, and try again.');
}
