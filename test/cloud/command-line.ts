import { execFile } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { folderStore } from '../../shared/storage/folder-store.ts';
import { CONFIG } from './books.ts';
import { type Json, ROOT } from './emulator/template.ts';
import { type Files, scoresIn } from './portfolio.ts';

async function tauscore(
  args: string[],
  input: Files,
  others: Files,
  drivers?: string,
): Promise<{ scores: Json[]; model?: Uint8Array }> {
  const cwd = await mkdtemp(path.join(tmpdir(), 'tauscore-cli-'));
  const store = folderStore(cwd);
  try {
    for (const [name, body] of Object.entries(input)) await store.write(`in/${name}`, body);
    for (const [name, body] of Object.entries(others)) await store.write(name, body);
    if (drivers) await store.write('drivers.csv', drivers);
    const command = [
      path.join(ROOT, 'dist/cli.js'),
      ...args,
      ...(drivers ? ['--drivers', 'drivers.csv'] : []),
      'in',
      '--out',
      'out',
    ];
    // Status 3 is a held result, which is written all the same.
    await promisify(execFile)(process.execPath, command, { cwd }).catch((error) => {
      if (error.code !== 3) throw error;
    });
    const model = args[0] === 'run' ? await store.read('out/model.json') : undefined;
    return { scores: await scoresIn(store, 'out/'), model };
  } finally {
    await rm(cwd, { recursive: true });
  }
}

export async function localRun(
  input: Files,
  options: object = {},
  drivers?: string,
): Promise<{ scores: Json[]; model: Uint8Array }> {
  const config = JSON.stringify({ ...CONFIG, ...options });
  const { scores, model } = await tauscore(
    ['run', '--config', 'config.json'],
    input,
    { 'config.json': config },
    drivers,
  );
  return { scores, model: model as Uint8Array };
}

export async function localScores(
  input: Files,
  model: Uint8Array,
  options: object = {},
  drivers?: string,
): Promise<Json[]> {
  const others = { 'model.json': model, 'config.json': JSON.stringify(options) };
  return (await tauscore(['score', '--model', 'model.json', '--config', 'config.json'], input, others, drivers)).scores;
}
