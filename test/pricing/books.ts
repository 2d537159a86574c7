import fs from 'node:fs';
import path from 'node:path';
import normalQuantile from '@stdlib/stats-base-dists-normal-quantile';
import { seededRandom } from '../../shared/numeric/random.ts';
import { scratch, writeCsv } from '../helpers.ts';
import { poisson } from '../synthetic/portfolios.ts';

/**
 * Simulated policies whose true mean claims are known. The tariff rises with the score too, so claims always do.
 * `slope` is the lift beyond it, and `spread` a driver's own unseen risk.
 */
export function policies({ rows = 4000, slope = 0.3, spread = 0, frequency = 0.3, seed = 1 } = {}) {
  const random = seededRandom(seed);
  return Array.from({ length: rows }, (_, i) => {
    const score = 1 + random.below(99);
    const z = normalQuantile(score / 100, 0, 1);
    const tariff = Number((frequency * Math.exp(0.2 * z + 0.4 * random.normal())).toFixed(4));
    const mean = tariff * Math.exp(slope * z);
    const claims = poisson(random, mean * Math.exp(spread * random.normal() - spread ** 2 / 2));
    return { driver: `D${i + 1}`, score, tariff, claims, mean };
  });
}

/** A result folder with these rows as its scores. */
export function resultOf(rows, manifest = {}) {
  const folder = scratch('result');
  const files = ['scores/part-00000.csv', 'model.json'];
  writeCsv(rows, path.join(folder, files[0]));
  fs.writeFileSync(path.join(folder, 'model.json'), JSON.stringify({ checksum: 'abc', options: {} }));
  fs.writeFileSync(
    path.join(folder, 'manifest.json'),
    JSON.stringify({ formatVersion: 1, task: 'run', files, ...manifest }),
  );
  return folder;
}

export const scoresOf = (rows) => rows.map(({ driver, score }) => ({ driver, score }));
