import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { afterEach, expect, it, vi } from 'vitest';
import { runJob } from '../../local/jobs.ts';
import { CLI, drivers, FORMULA, scratch, writeCsv } from '../helpers.ts';

const BOOK = writeCsv(drivers(200));

const run = (out, options = {}, job = {}) =>
  runJob({ task: 'run', inputs: [BOOK], out, options: { formula: FORMULA, evidence: 'off', ...options }, ...job });

/** Each file's bytes by its path, and null for each folder. */
function contentOf(folder) {
  const read = (file) => (fs.statSync(file).isFile() ? fs.readFileSync(file, 'latin1') : null);
  const names = fs.readdirSync(folder, { recursive: true }).sort();
  return Object.fromEntries(names.map((name) => [name, read(path.join(folder, name))]));
}

async function earlierResult(options) {
  const out = scratch();
  await run(out, options);
  return { out, earlier: contentOf(out) };
}

/** Signals a run once it has written its model, and has the scores still to write. */
async function interrupt(out, signal) {
  const args = ['run', writeCsv(drivers(200_000)), '--formula', FORMULA, '--format', 'csv', '--out', out];
  const child = spawn(process.execPath, [CLI, ...args]);
  const exited = once(child, 'exit');
  const isWriting = (name) =>
    name.startsWith('.tauscore-work') && fs.existsSync(path.join(out, name, 'out/model.json'));
  await vi.waitUntil(() => fs.readdirSync(out).some(isWriting), { timeout: 60_000, interval: 5 });
  child.kill(signal);
  const [status] = await exited;
  return status;
}

afterEach(() => vi.restoreAllMocks());

it('replaces an earlier result whole, and touches no other file', async () => {
  const { out } = await earlierResult({ evidence: 'on' });
  const foreign = { 'notes.txt': 'mine', 'scores/extract.csv': 'mine too' };
  for (const [name, text] of Object.entries(foreign)) fs.writeFileSync(path.join(out, name), text);
  await run(out, { format: 'csv' });
  expect(contentOf(out)).toEqual({
    ...foreign,
    scores: null,
    'scores/part-00000.csv': expect.any(String),
    'coefficients.csv': expect.any(String),
    'manifest.json': expect.any(String),
    'metrics.json': expect.any(String),
    'model.json': expect.any(String),
    'rejected.csv': expect.any(String),
  });
});

it('leaves no stale scores beside a new model', async () => {
  const { out } = await earlierResult();
  await run(out, {}, { task: 'fit' });
  expect(fs.readdirSync(out)).not.toContain('scores');
});

it.each(['model.json', 'manifest.json', 'report.html', 'scores', 'scores/part-00000.parquet'])(
  "will not overwrite someone else's %s",
  async (name) => {
    const out = scratch();
    fs.mkdirSync(path.dirname(path.join(out, name)), { recursive: true });
    fs.writeFileSync(path.join(out, name), '{"files": ["mine"]}');
    const earlier = contentOf(out);
    await expect(run(out, { evidence: 'on' })).rejects.toThrow(`${name} was not written by tauscore`);
    expect(contentOf(out)).toEqual(earlier);
  },
);

it('keeps the earlier result when a run fails, and makes no folder for none', async () => {
  const { out, earlier } = await earlierResult();
  const inputs = [writeCsv(drivers(50).map((driver) => ({ ...driver, speeding: 5 })))];
  await expect(run(out, {}, { inputs })).rejects.toThrow(/speeding/);
  expect(contentOf(out)).toEqual(earlier);
  const parent = scratch();
  await expect(run(path.join(parent, 'a/b'), {}, { inputs })).rejects.toThrow(/speeding/);
  expect(fs.readdirSync(path.dirname(parent))).toEqual([]);
});

it('keeps the earlier result, and clears its work, when interrupted', async () => {
  const { out, earlier } = await earlierResult();
  expect(await interrupt(out, 'SIGINT')).toBe(130);
  expect(contentOf(out)).toEqual(earlier);
});

it('keeps the earlier result when killed, and clears the work on the next run', async () => {
  const { out, earlier } = await earlierResult();
  await interrupt(out, 'SIGKILL');
  expect(contentOf(out)).toMatchObject(earlier);
  expect(Object.keys(contentOf(out)).length).toBeGreaterThan(Object.keys(earlier).length);
  await run(out);
  expect(Object.keys(contentOf(out))).toEqual(Object.keys(earlier));
});

it('puts the earlier result back if any file cannot be moved, as one open in a spreadsheet', async () => {
  const { out, earlier } = await earlierResult();
  const rename = fs.renameSync;
  let failing = 0;
  for (let isDone = false; !isDone; failing++) {
    let calls = 0;
    vi.spyOn(fs, 'renameSync').mockImplementation((from, to) => {
      if (calls++ === failing) throw new Error('busy');
      rename(from, to);
    });
    isDone = await run(out, { format: 'csv', anchors: 2 }).then(
      () => true,
      ({ message }) => message !== 'busy' && expect.unreachable(message),
    );
    if (!isDone) expect(contentOf(out)).toEqual(earlier);
  }
  expect(failing).toBeGreaterThan(12);
});

it('refuses an output inside an input folder, or an input that it would replace', async () => {
  const folder = path.dirname(writeCsv(drivers(200)));
  const link = scratch('link');
  fs.symlinkSync(folder, link);
  for (const out of [folder, path.join(folder, 'result'), path.join(link, 'a/result')])
    await expect(run(out, {}, { inputs: [folder] })).rejects.toThrow('so the next run would read it');
  expect(fs.readdirSync(folder)).toEqual(['drivers.csv']);
  await run(folder, {}, { inputs: [path.join(folder, 'drivers.csv')] });
  await expect(run(folder, {}, { inputs: [path.join(folder, 'scores')] })).rejects.toThrow('is part of the result');
  await expect(run(BOOK)).rejects.toThrow('is a file');
});
