import fs from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import * as fc from 'fast-check';
import { beforeAll, describe, expect, it } from 'vitest';
import { runJob } from '../../local/jobs.ts';
import { createScorer } from '../../shared/scorecard/scorer.ts';
import { drivers, FORMULA, readCsv, readScores, scratch, writeCsv } from '../helpers.ts';
import { openInBrowser } from '../report/browser.ts';

const TRAINING = drivers(1500).map((driver, i) => ({ ...driver, region: i < 12 ? 'isles' : driver.region }));
const ODDITIES = [{ speeding: 0 }, { km: 5e6 }, { region: ' NORTH ' }, { region: 'isles' }, { km: '12000' }];
const FAULTS = [{ region: 'west' }, { km: 0 }, { speeding: -1 }, { urban: null }, { urban: 'lots' }];
const BATCH = drivers(300, 2).map((driver, i) => ({ ...driver, ...[...ODDITIES, ...FAULTS][i] }));

async function fitted(formula, options = {}) {
  const out = scratch();
  await runJob({
    task: 'fit',
    inputs: [writeCsv(TRAINING)],
    options: { formula, id: 'driver', method: 'plain', ...options },
    out,
  });
  return { out, text: fs.readFileSync(path.join(out, 'model.json'), 'utf8') };
}

it.each([
  [FORMULA, {}],
  ['sqrt(speeding) ~ ns(log(km), 3) + urban * region', {}],
  ['log1p(speeding) ~ log(km):region + urban', { scoreRule: 'paper', evidence: 'off' }],
])('gives the batch results of %s, together and one by one', async (formula, options) => {
  const [model, out] = [await fitted(formula, options), scratch()];
  await runJob({ task: 'score', inputs: [writeCsv(BATCH)], model: model.out, options: { evidence: 'off' }, out });
  const scorer = createScorer(model.text);
  const results = scorer.score(BATCH);

  const rows = await readScores(out);
  expect(results.filter(({ rejected }) => !rejected)).toMatchObject(
    rows.map((row) => ({
      id: row.driver,
      score: row.score,
      scoreLow: row.score_low,
      scoreHigh: row.score_high,
      peerMedian: row.peer_median,
      peerP90: row.peer_p90,
      flags: row.flags ? row.flags.split(/\W/) : [],
    })),
  );
  expect(results.filter(({ rejected }) => rejected)).toEqual(
    readCsv(path.join(out, 'rejected.csv')).map(({ id, column, value, reason }) => ({
      id,
      rejected: { column, value, reason },
    })),
  );
  expect(rows).toHaveLength(BATCH.length - FAULTS.length);
  expect(BATCH.flatMap((driver) => scorer.score([driver]))).toEqual(results);
});

describe('one model', () => {
  let text;
  beforeAll(async () => {
    ({ text } = await fitted(FORMULA));
  });

  it('treats a driver alone as in company, whatever its values and spellings', async () => {
    const scorer = createScorer(JSON.parse(text));
    const labels = fc.constantFrom('east', 'North', 'SOUTH ', 'isles', 'NA', '', '1,5', '12%', '__proto__');
    const value = fc.oneof(fc.double(), fc.integer(), labels, fc.jsonValue({ maxDepth: 1 }));
    const changes = fc.dictionary(fc.constantFrom(...Object.keys(BATCH[0])), value, { maxKeys: 2 });
    const renamed = fc.constantFrom('', ...Object.keys(BATCH[0]));
    await fc.assert(
      fc.property(fc.constantFrom(...BATCH), changes, renamed, (plain, changed, name) => {
        const entries = Object.entries({ ...plain, ...changed });
        const driver = Object.fromEntries(entries.map(([key, v]) => [key === name ? key.toUpperCase() : key, v]));
        expect(scorer.score([driver])[0]).toEqual(scorer.score([driver, BATCH[20]])[0]);
      }),
      { seed: 1, numRuns: 3000 },
    );
  });

  it('refuses what is not a list of objects', () => {
    const { score } = createScorer(text);
    expect(() => score(BATCH[0])).toThrow('as a list');
    expect(() => score([BATCH[0], null])).toThrow('Driver 2 must be an object');
    expect(score([])).toEqual([]);
  });

  it('bundles for a browser, and scores there with only model.json', async () => {
    const { outputFiles } = await build({
      stdin: { contents: "export * from 'tauscore/scorer';", resolveDir: import.meta.dirname },
      bundle: true,
      platform: 'browser',
      globalName: 'tauscore',
      write: false,
    });
    await openInBrowser(async (show) => {
      const { tab, problems } = await show('<!doctype html><title>Scorer</title>');
      tab.on('pageerror', (error) => problems.push(error.message));
      await tab.addScriptTag({ content: outputFiles[0].text });
      const results = await tab.evaluate(
        ([model, batch]) => window.tauscore.createScorer(model).score(batch),
        [text, BATCH],
      );
      // Two engines may differ in the last digit of a logarithm.
      const verdict = ({ id, score, scoreLow, scoreHigh, flags, rejected }) => [
        [id, score, scoreLow, scoreHigh],
        flags ?? rejected,
      ];
      expect(results.map(verdict)).toEqual(createScorer(text).score(BATCH).map(verdict));
      expect(problems).toEqual([]);
    });
  });
});
