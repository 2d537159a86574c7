import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { modelNotes } from '../../shared/evidence/quality/model-notes.ts';
import { CLI, drivers, FORMULA, readJson, scratch, tauscore, writeCsv } from '../helpers.ts';

const book = writeCsv(drivers(300));

test("a label's line breaks and escape codes do not reach the terminal", () => {
  const labelled = drivers(2000).map((driver) => ({ ...driver, region: `${driver.region}\nForged\x1b[2J\x9b2J` }));
  const flags = ['--formula', 'log(speeding) ~ log(km)', '--groups', 'region', '--out', scratch()];
  expect(tauscore('run', writeCsv(labelled), ...flags).stdout).toContain('east\uFFFDForged\uFFFD[2J\uFFFD2J');
  expect(tauscore('run', 'no\nsuch', ...flags).stderr).toMatch(/^no\uFFFDsuch does not exist/);
});

test('a fit refuses claims that its model could never count', () => {
  const fit = tauscore('fit', book, '--formula', 'speeding ~ km', '--claims', 'region', '--out', scratch());
  expect(fit).toMatchObject({ status: 2, stderr: expect.stringMatching(/--claims needs counts.*"east"/) });
});

// Permissions do not hold for root.
test.runIf(process.getuid?.())('a read-only --out is said to be so, and not to be missing', () => {
  const folder = scratch();
  fs.mkdirSync(folder, { mode: 0o555 });
  for (const out of [folder, `${folder}/a/b`]) {
    const { status, stderr } = tauscore('fit', book, '--formula', FORMULA, '--out', out);
    expect([status, stderr]).toEqual([2, expect.stringMatching(/out(\/a)? may not be used/)]);
  }
});

test.runIf(process.platform === 'linux')('a limit on memory is not called our fault', () => {
  const command = [process.execPath, CLI, 'fit', book, '--formula', FORMULA, '--out', scratch()];
  const { status, stderr } = spawnSync('sh', ['-c', 'ulimit -v 4000000; exec "$@"', '-', ...command], {
    encoding: 'utf8',
  });
  // Newer versions of Node make do with less.
  if (status !== 0) expect([status, stderr]).toEqual([2, expect.stringMatching(/ulimit -v/)]);
});

test('rows of weight 0 are not said to be fitted on, nor huge weights to be too few', () => {
  const weighted = drivers(600).map((driver, i) => ({ ...driver, w: i % 2 }));
  const out = scratch();
  const { stdout } = tauscore('fit', writeCsv(weighted), '--formula', FORMULA, '--weights', 'w', '--out', out);
  expect(stdout).toContain('Fitted on 300 of 600 rows, left out 300 of weight 0, and rejected 0');

  const blank = { ...readJson(out, 'model.json'), inference: [{ massPoint: false, terms: [{ estimate: 1 }] }] };
  expect(modelNotes(blank, [], 1e15).join()).toContain('A few rows carry nearly all of the weight in w');
  expect(modelNotes(blank, [], 1 / 300).join()).toContain('adds up to too few');
});
