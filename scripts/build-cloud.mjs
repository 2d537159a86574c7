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
  target: 'node24',
  // Names stay, as they are all that a logged stack shows.
  minifyWhitespace: true,
  minifySyntax: true,
});

await bundle({
  entryPoints: { cdk: 'infra/index.ts', 'cdk-app': 'infra/app.ts' },
  outdir: 'dist',
  packages: 'external',
});
