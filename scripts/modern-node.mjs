// Runs its arguments on a Node that is new enough for the tests, the emulators and TypeScript sources.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import path from 'node:path';

const prefix = path.resolve(import.meta.dirname, '../.tools/node');

function modernNode() {
  if (process.features.typescript) return process.execPath;
  const node = path.join(prefix, 'bin/node');
  if (existsSync(node)) return node;
  console.error(`Node ${process.versions.node} is too old for this; installing Node 24 in .tools/.`);
  // Every machine that has Node has npm, but conda-forge's build comes first where micromamba can fetch it.
  const installs = [
    `micromamba create --yes --quiet --prefix "${prefix}" --channel conda-forge nodejs=24`,
    `npm install --global --prefix "${prefix}" node@24`,
  ];
  if (
    installs.some((command) => spawnSync(command, { shell: true, stdio: 'inherit' }).status === 0 && existsSync(node))
  )
    return node;
  console.error('Install Node 22.18 or later (https://nodejs.org), and try again.');
  process.exit(1);
}

process.exit(spawnSync(modernNode(), process.argv.slice(2), { stdio: 'inherit' }).status ?? 1);
