import { execSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { bundle } from './bundle.mjs';

rmSync('dist', { recursive: true, force: true });
await import('./build-kernels.mjs');
await bundle({
  entryPoints: { cli: 'cli/main.ts', worker: 'cli/worker.ts', index: 'index.ts' },
  outdir: 'dist',
  splitting: true,
  chunkNames: 'chunks/[name]-[hash]',
  external: ['tinypool'],
});
await import('./build-cloud.mjs');
execSync('tsc --project tsconfig.types.json', { stdio: 'inherit' });
