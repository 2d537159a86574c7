import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { type Random, seededRandom } from '../shared/numeric/random.ts';
import { dot } from '../shared/numeric/vectors.ts';
import { ClaimModel } from '../shared/synthetic/claim-model.ts';
import { FeatureSpace } from '../shared/synthetic/feature-space.ts';
import { testedSampler } from '../shared/synthetic/sampler.ts';
import type { Table } from '../shared/synthetic/table.ts';
import type { TreeSampler } from '../shared/synthetic/trees/tree-sampler.ts';
import { DEFAULT_SETTINGS } from '../shared/synthetic/tuning.ts';
import { timedProcess } from './processes.ts';
import { printTable, type Row, seconds, times } from './tables.ts';

const [ROWS, COLUMNS, TRAITS] = [100_000, 50, 6];

/** `noise` is the share of each column's variance that the traits leave unexplained. */
const SOURCES = [
  { name: 'Correlated, half skewed', noise: 0.2, skewed: 25 },
  { name: 'Independent normal', noise: 1, skewed: 0 },
];

interface Seconds {
  readonly features: number;
  readonly networks: number;
}

function simulatedSource({ noise, skewed }: (typeof SOURCES)[number], random: Random) {
  const normals = (length: number): Float64Array => Float64Array.from({ length }, random.normal);
  const loadings = Array.from({ length: COLUMNS }, () => normals(TRAITS));
  const [cells, counts, amounts] = [COLUMNS, 1, 1].map((width) => new Float64Array(ROWS * width));
  for (let row = 0; row < ROWS; row++) {
    const traits = normals(TRAITS);
    const z = loadings.map(
      (l) => dot(l, traits) * Math.sqrt((1 - noise) / dot(l, l)) + Math.sqrt(noise) * random.normal(),
    );
    cells.set(
      z.map((value, j) => (j < skewed ? Math.exp(value) : value)),
      row * COLUMNS,
    );
    const chance = Math.min(0.05 * Math.exp(0.4 * z[0] + 0.3 * z[30] * z[40]), 0.5);
    while (random.uniform() < chance) {
      counts[row]++;
      amounts[row] += 2000 * Math.exp(0.3 * z[1] + random.normal());
    }
  }
  const fields = loadings.map((_, j) => ({ name: `x${j}`, type: 'real', labels: [] }) as const);
  return { features: { fields, rows: ROWS, cells } satisfies Table, counts, amounts };
}

function timed<Result>(work: () => Result): [Result, number] {
  const start = process.cpuUsage();
  const result = work();
  const { user, system } = process.cpuUsage(start);
  return [result, (user + system) / 1e6];
}

function runPeer(python: string, arrays: Record<string, Float32Array | Float64Array>, job: object) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'tauscore-bench-'));
  try {
    for (const [name, array] of Object.entries(arrays)) fs.writeFileSync(path.join(folder, name), array);
    fs.writeFileSync(path.join(folder, 'job.json'), JSON.stringify(job));
    const { output } = timedProcess(python, ['-W', 'ignore', path.join(import.meta.dirname, 'synth-peer.py'), folder]);
    return JSON.parse(output) as Seconds & { version: string };
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

function raceOn(source: (typeof SOURCES)[number], seed: number, python: string): Row {
  const random = seededRandom(seed);
  const { features: table, counts, amounts } = simulatedSource(source, random);
  const [{ real, synthetic, leaves }, features] = timed(() => {
    const [space, { sampler }] = [new FeatureSpace(table), testedSampler(table, 'trees', ROWS, random)];
    const leaves = (sampler as TreeSampler).leafCounts;
    return { real: space.placeAll(table), synthetic: space.placeAll(sampler.draw(ROWS)), leaves };
  });
  const [model, networks] = timed(() => {
    const claims = new ClaimModel({ points: real, rows: ROWS }, { counts, amounts }, () => DEFAULT_SETTINGS, random);
    claims.draw({ points: synthetic, rows: ROWS });
    return claims;
  });
  const peer = runPeer(python, { real, synthetic, counts, amounts }, { leaves, networks: model.networks });
  const cell = (s: Seconds): string => `${seconds(s.features)} + ${seconds(s.networks)}`;
  const ratio = (peer.features + peer.networks) / (features + networks);
  return [source.name, cell({ features, networks }), `${cell(peer)} (${peer.version})`, times(ratio)];
}

/**
 * Makes 100,000 rows from 100,000 x 50, on one thread each. Our side makes every row, and runs the membership test.
 * scikit-learn only fits and applies trees with as many leaves, and the same networks for the same epochs.
 */
export function benchSynth(seed: number, python: string): void {
  printTable(
    'Synthesis, in processor time',
    ['Source, 100,000 x 50', 'tauscore: features + claims', 'scikit-learn: trees + networks', 'Speed-up'],
    SOURCES.map((source) => raceOn(source, seed, python)),
  );
}
