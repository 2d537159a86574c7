import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { listInputs } from '../../shared/pipeline/inputs.ts';
import { folderStore } from '../../shared/storage/folder-store.ts';
import { isSideFile } from '../../shared/table/data-files.ts';
import { drivers, scratch, tauscore, writeCsv } from '../helpers.ts';
import { refusal } from './reading.ts';

function folderOf(...files) {
  const root = scratch();
  for (const file of files) {
    fs.mkdirSync(path.dirname(path.join(root, file)), { recursive: true });
    fs.writeFileSync(path.join(root, file), 'km\n1\n');
  }
  return root;
}
const inputsIn = (root, ...keys) =>
  listInputs(
    folderStore(root),
    keys.map((key) => ({ key })),
  );

test('what tools leave beside data is told from data', () => {
  const side = ['q.csv.metadata', 'a/q-manifest.csv', 'a.csv.md5', 'a.crc', 'SHA256SUMS', '_SUCCESS', '.a/b.csv', 'a/'];
  const data = ['q.csv', 'metadata.csv', 'manifest/a.csv', 'a.md5.csv', 'check', 'part-0.snappy.parquet'];
  expect([...side, ...data].filter(isSideFile)).toEqual(side);
});

test.each([
  ['Delta Lake', 't/_delta_log/0.json', 't/year=2026/a.parquet'],
  ['Hudi', 't/.hoodie/hoodie.properties', 't/year=2026/a.parquet'],
  ['Iceberg', 't/metadata/00001-a.metadata.json', 't/data/year=2026/a.parquet'],
])('a %s table is refused by name, whole or in part', async (name, log, data) => {
  const root = folderOf(log, data, 'export/data/a.csv', 'export/metadata/notes.json');
  for (const key of ['t/', `${path.dirname(data)}/`, data])
    await expect(inputsIn(root, key)).rejects.toMatchObject(refusal(new RegExp(`^t/ is an? ${name} table.*Export`)));
  expect(await inputsIn(root, 'export/data/')).toHaveLength(1);
});

test('an id is refused as a covariate', () => {
  const run = tauscore('fit', writeCsv(drivers(300)), '--formula', 'speeding ~ km + driver', '--out', scratch());
  expect(run).toMatchObject({ status: 2, stderr: expect.stringMatching(/"driver" has 300 different values.*--id/) });
});

test('a file with several names is read once, under its own', async () => {
  const root = folderOf('t/year=2026/a.csv', 't/b.csv');
  fs.symlinkSync('year=2026', path.join(root, 't/latest'));
  fs.symlinkSync('year=2026/a.csv', path.join(root, 't/z.csv'));
  fs.symlinkSync('.', path.join(root, 't/loop'));
  fs.linkSync(path.join(root, 't/b.csv'), path.join(root, 't/c.csv'));
  const files = await inputsIn(root, 't/', 't/z.csv');
  expect(files.map(({ relativePath }) => relativePath)).toEqual(['b.csv', 'year=2026/a.csv']);
});

test('a link to a missing part is an error, unless it is hidden', async () => {
  const root = folderOf('t/a.csv');
  fs.symlinkSync('nobody', path.join(root, 't/.#a.csv'));
  expect(await inputsIn(root, 't/')).toHaveLength(1);
  fs.symlinkSync('gone.csv', path.join(root, 't/b.csv'));
  await expect(inputsIn(root, 't/')).rejects.toMatchObject(refusal(/^t\/b.csv is a link/));
});
