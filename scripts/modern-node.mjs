// Runs its arguments on a Node that is new enough for the tests, the emulators and TypeScript sources.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import path from 'node:path';

const prefix = path.resolve(import.meta.dirname, '../.tools/node');

function modernNode() {
  if (process.features.typescript) return process.execPath;
  const node = path.join(prefix, 'bin/node');
  if (existsSync(node)) return node;
  console.error(`Node ${process.versions.node} is too old for this; installing Node 24 in .tools/ with micromamba.`);
  const install = ['create', '--yes', '--quiet', '--prefix', prefix, '--channel', 'conda-forge', 'nodejs=24'];
  if (spawnSync('micromamba', install, { stdio: 'inherit' }).status === 0) return node;
  console.error('Install Node 22.18 or later (https://nodejs.org), or micromamba, and try again.');
  process.exit(1);
}

process.exit(spawnSync(modernNode(), process.argv.slice(2), { stdio: 'inherit' }).status ?? 1);
