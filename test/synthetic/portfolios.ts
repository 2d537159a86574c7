import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import Papa from 'papaparse';
import { onTestFinished } from 'vitest';
import { runSynthJob } from '../../local/synth-job.ts';
import { seededRandom } from '../../shared/numeric/random.ts';

export function generate(rows, make, seed = 1) {
  const random = seededRandom(seed);
  return Array.from({ length: rows }, (_, i) => make(random, i));
}

export const pick = (random, items) => items[random.below(items.length)];

export function poisson(random, mean) {
  let count = 0;
  for (let product = random.uniform(); product > Math.exp(-mean); product *= random.uniform()) count++;
  return count;
}

/** A motor policy, whose `clm` and `average` follow from its claims. */
export function motorPolicy(random, i) {
  const value = Number(Math.exp(0.4 + 0.5 * random.normal()).toFixed(2));
  const years = Math.min(1, (1 + random.below(400)) / 365);
  const [body, age] = [pick(random, ['sedan', 'sedan', 'hatch', 'ute']), 1 + random.below(6)];
  const claims = poisson(random, years * Math.exp(-0.6 - 0.15 * age + (body === 'ute' ? 0.4 : 0)));
  let cost = 0;
  for (let k = 0; k < claims; k++) cost += Math.round(700 * Math.sqrt(value) * Math.exp(random.normal())) + 1;
  const average = claims > 0 ? cost / claims : null;
  return { policy: `P${i}`, value, years, clm: Number(claims > 0), claims, cost, average, body, age };
}

export const MOTOR = { id: 'policy', claimCount: 'claims', claimAmount: 'cost', exposure: 'years' };

export function scratchFolder() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'tauscore-synth-'));
  onTestFinished(() => fs.rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Saves records as CSV, runs the job on them, and reads back all that it wrote. */
export async function synthesizeRecords(records, options = {}) {
  const folder = scratchFolder();
  const [input, out] = [path.join(folder, 'real.csv'), path.join(folder, 'out')];
  fs.writeFileSync(input, Papa.unparse(records));
  const synthesis = await runSynthJob({ inputs: [input], out, options: { format: 'csv', ...options } });
  const [text, json, report] = ['synthetic.csv', 'synthesis.json', 'report.html'].map((name) =>
    fs.readFileSync(path.join(out, name), 'utf8'),
  );
  const rows = Papa.parse(text, { header: true, dynamicTyping: true, skipEmptyLines: true }).data;
  return { synthesis, rows, text, report, everything: text + json + report };
}

export const total = (rows, of) => rows.reduce((sum, row) => sum + Number(of(row)), 0);
export const share = (rows, test) => total(rows, test) / rows.length;
