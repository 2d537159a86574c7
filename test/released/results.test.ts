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

  // Quantiles now have a lower bound, which moves only the drivers who are at it.
  function expectStored(rows) {
    const isZero = (_, i) => Number(stored[i].observed) === 0;
    const isPositive = (row, i) => !isZero(row, i);
    expect(scored(rows.filter(isPositive))).toEqual(scored(stored.filter(isPositive)));
    expect(Math.max(0, ...scored(rows.filter(isZero)))).toBeLessThanOrEqual(50);
  }

  it('has a model that opens whole, and again once it has been migrated', () => {
    const { formatVersion, checksum, ...content } = readJson(released(name, 'model.json'));
    const model = parseModel(fs.readFileSync(released(name, 'model.json'), 'utf8'));
    expect(formatVersion).toBe(1);
    expect(model).toMatchObject({ ...content, formatVersion: 2, method: { name: 'plain' } });
    expect(parseModel(JSON.stringify(model))).toEqual(model);
    expect(() => parseModel({ ...content, formatVersion, checksum, tolerance: 1 })).toThrow('checksum');
  });

  it('is given again by its model, from the command and the library', async () => {
    expectStored(await scoresOf('score', released(`${name}.csv`), '--model', released(name)));
    expectStored(createScorer(readJson(released(name, 'model.json'))).score(readCsv(released(`${name}.csv`))));
  });

  it('is given again by its config, which for counts must now ask for the plain method', async () => {
    const method = name === 'counts' ? ['--method', 'plain'] : [];
    expectStored(await scoresOf('run', released(`${name}.csv`), '--config', released(`${name}.json`), ...method));
  });

  it('can be the incumbent of a run that replaces it', () => {
    const out = scratch();
    fs.cpSync(released(name), out, { recursive: true });
    const flags = ['--config', released(`${name}.json`), '--incumbent', released(name), '--out', out];
    expect(tauscore('run', released(`${name}.csv`), ...flags).status).toBe(0);
    expect(readJson(out, 'metrics.json').comparison.rows).toBe(stored.length);
  });
});
