import path from 'node:path';
import { runJob } from '../../dist/index.js';
import { readCsv, readJson, readScores, scratch, writeCsv } from '../helpers.ts';
import { FORMULA } from './book.ts';

/** Fits and scores some drivers, and reads back all that was written. */
export async function run(drivers, options = {}, job = {}) {
  const [out, input] = [scratch(), writeCsv(drivers)];
  const formula = job.model ? undefined : FORMULA;
  const metrics = await runJob({
    task: job.model ? 'score' : 'run',
    inputs: [input],
    out,
    options: { formula, id: 'driver', ...options },
    ...job,
  });
  return {
    out,
    input,
    metrics,
    model: readJson(out, 'model.json'),
    coefficients: readCsv(path.join(out, 'coefficients.csv')),
    scores: job.task === 'fit' ? [] : await readScores(out),
  };
}

export const mean = (values) => values.reduce((sum, value) => sum + Number(value), 0) / values.length;
