import { readdirSync } from 'node:fs';
import { bundle } from './bundle.mjs';

const handlers = readdirSync('functions').filter((name) => name.endsWith('.ts'));

// One asset serves every function. Each loads only its own chunks, and the package holds the AWS SDK once.
await bundle({
  entryPoints: handlers.map((name) => `functions/${name}`),
  outdir: 'dist/lambda',
  outExtension: { '.js': '.mjs' },
  chunkNames: 'chunks/[name]-[hash]',
  splitting: true,
});

const INFRA = { outdir: 'dist', packages: 'external', banner: {} };
await bundle({ ...INFRA, entryPoints: { cdk: 'infra/index.ts', 'cdk-app': 'infra/app.ts' } });

// `cdk init` makes a CommonJS app, whose Jest tests cannot require an ES module.
await bundle({
  ...INFRA,
  entryPoints: { cdk: 'infra/index.ts' },
  format: 'cjs',
  outExtension: { '.js': '.cjs' },
  define: { 'import.meta.dirname': '__dirname' },
});
