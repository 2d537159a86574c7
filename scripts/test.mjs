// `npm test`: installs what a fresh checkout lacks, builds, and runs the tests. Arguments go to Vitest.
import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { ensureBrowser } from './browser.mjs';

function check({ status }) {
  if (status !== 0) process.exit(status ?? 1);
}

const modified = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const isInstalled = modified('node_modules/.package-lock.json') >= modified('package-lock.json');

// Installing builds too.
check(spawnSync(isInstalled ? 'npm run build' : 'npm ci --include=dev', { shell: true, stdio: 'inherit' }));
await ensureBrowser();
const vitest = ['node_modules/vitest/vitest.mjs', 'run', ...process.argv.slice(2)];
check(spawnSync(process.execPath, vitest, { stdio: 'inherit' }));
