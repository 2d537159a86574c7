import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { createScorer, parseModel } from '../../index.ts';
import { readCsv, readJson, readScores, scratch, tauscore } from '../helpers.ts';

const released = (...parts) => path.join(import.meta.dirname, '0.1.0', ...parts);

async function scoresOf(...args) {
  const out = scratch();
  expect(tauscore(...args, '--format', 'csv', '--out', out).stderr).toBe('');
  return readScores(out);
}

describe.each(['smooth', 'counts'])('the %s result of release 0.1.0', (name) => {
  const stored = readCsv(released(name, 'scores/part-00000.csv'));
  const scored = (rows) => rows.map(({ score }) => Number(score));

  it('has a model that opens whole', () => {
    expect(parseModel(fs.readFileSync(released(name, 'model.json'), 'utf8'))).toEqual(
      readJson(released(name, 'model.json')),
    );
  });

  it('is given again by its model, from the command and the library', async () => {
    expect(scored(await scoresOf('score', released(`${name}.csv`), '--model', released(name)))).toEqual(scored(stored));
    const scorer = createScorer(readJson(released(name, 'model.json')));
    expect(scored(scorer.score(readCsv(released(`${name}.csv`))))).toEqual(scored(stored));
  });

  it('is given again by its config', async () => {
    expect(scored(await scoresOf('run', released(`${name}.csv`), '--config', released(`${name}.json`)))).toEqual(
      scored(stored),
    );
  });

  // The smooth book has percent signs, which an incumbent cannot yet read.
  it.runIf(name === 'counts')('can be the incumbent of a run that replaces it', () => {
    const out = scratch();
    fs.cpSync(released(name), out, { recursive: true });
    const flags = ['--config', released(`${name}.json`), '--incumbent', released(name), '--out', out];
    expect(tauscore('run', released(`${name}.csv`), ...flags).status).toBe(0);
    expect(readJson(out, 'metrics.json').comparison.rows).toBe(stored.length);
  });
});
