import fs from 'node:fs';
import path from 'node:path';
import { errorFromTruth, TRUE_TERMS } from '../../bench/true-books.ts';
import { runJob } from '../../local/jobs.ts';
import { readScores, scratch, writeCsv } from '../helpers.ts';

/** Runs on this thread, so a book must stay under 1 MB. The evidence is off unless it is asked for. */
export async function run(drivers, options = {}, job = {}) {
  const out = scratch();
  const input = writeCsv(drivers.map(({ truth, ...driver }) => driver));
  const all = { ...(job.model ? {} : { formula: `log(y) ~ ${TRUE_TERMS}`, id: 'id' }), evidence: 'off', ...options };
  const metrics = await runJob({ task: job.model ? 'score' : 'run', inputs: [input], options: all, out, ...job });
  const rows = job.task === 'fit' ? [] : await readScores(out);
  const scores = rows.map(({ score }) => score);
  const text = fs.readFileSync(path.join(out, 'model.json'), 'utf8');
  return { out, metrics, rows, scores, text, model: JSON.parse(text), error: errorFromTruth(drivers, scores) };
}
