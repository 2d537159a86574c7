import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parquetReadObjects } from 'hyparquet';
import Papa from 'papaparse';
import { afterAll } from 'vitest';
import { seededRandom } from '../shared/numeric/random.ts';

export const CLI = path.resolve(import.meta.dirname, '../dist/cli.js');

const root = fs.mkdtempSync(path.join(os.tmpdir(), 'tauscore-test-'));
afterAll(() => fs.rmSync(root, { recursive: true, force: true }));

/** A path that does not exist yet, in a folder of its own that is removed after the test file. */
export function scratch(name = 'out') {
  return path.join(fs.mkdtempSync(path.join(root, 'case-')), name);
}

export function writeCsv(records, file = scratch('drivers.csv')) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, `${Papa.unparse(records, { newline: '\n' })}\n`);
  return file;
}

/** Cells stay text. */
export function readCsv(file) {
  return Papa.parse(fs.readFileSync(file, 'utf8'), { header: true, delimiter: ',', skipEmptyLines: true }).data;
}

export const readJson = (...parts) => JSON.parse(fs.readFileSync(path.join(...parts), 'utf8'));

/** Every row of a result's parts, in order, from either format. */
export async function readScores(out) {
  const parts = fs.readdirSync(path.join(out, 'scores')).sort();
  const read = async (part) => {
    const file = path.join(out, 'scores', part);
    return part.endsWith('.csv')
      ? readCsv(file)
      : parquetReadObjects({ file: new Uint8Array(fs.readFileSync(file)).buffer });
  };
  return (await Promise.all(parts.map(read))).flat();
}

/** Runs the built command line. */
export function tauscore(...args) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [CLI, ...args], { encoding: 'utf8' });
  return { status, stdout, stderr };
}

export const FORMULA = 'log(speeding) ~ log(km) + urban + region';

/** Simulated drivers for FORMULA, whose spread grows with the urban share. */
export function drivers(rows, seed = 1) {
  const random = seededRandom(seed);
  return Array.from({ length: rows }, (_, i) => {
    const km = Math.round(Math.exp(9.3 + 0.6 * random.normal()));
    const urban = Math.round(10_000 * random.uniform()) / 100;
    const region = random.below(3);
    const logSpeeding = -3 + Math.log(km) - 0.01 * urban + 0.3 * region + (0.6 + 0.004 * urban) * random.normal();
    return {
      driver: `D${i + 1}`,
      km,
      urban,
      region: ['east', 'north', 'south'][region],
      speeding: Number(Math.exp(logSpeeding).toPrecision(8)),
    };
  });
}

export function shuffled(items, seed = 1) {
  const random = seededRandom(seed);
  return items
    .map((item) => [random.uniform(), item])
    .sort((a, b) => a[0] - b[0])
    .map(([, item]) => item);
}
