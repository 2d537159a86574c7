import { execSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { bundle, bundled } from './bundle.mjs';
import { writeNotices } from './notices.mjs';

rmSync('dist', { recursive: true, force: true });
await import('./build-kernels.mjs');
// Each is split on its own, as sharing chunks would cut them into several times as many files to load.
for (const entryPoints of [{ cli: 'cli/main.ts' }, { worker: 'local/worker.ts' }, { index: 'index.ts' }])
  await bundle({ entryPoints, outdir: 'dist', splitting: true, external: ['tinypool'] });
await bundle({
  entryPoints: ['shared/scorecard/scorer.ts'],
  outdir: 'dist',
  platform: 'browser',
  target: 'es2023',
  banner: {},
});
await import('./build-cloud.mjs');
writeNotices(bundled, 'dist/THIRD-PARTY-NOTICES.txt');
execSync('tsc --project tsconfig.types.json', { stdio: 'inherit' });
