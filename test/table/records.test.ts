import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { recordReader } from '../../shared/table/records.ts';
import { read, requestsOf, rowsOf } from './reading.ts';

const recordsBlock = (records, columns, options = {}) => recordReader(columns, options)(records);

const requests = requestsOf(['id:id', 'km:number', 'region:label']);

test('records are matched and rejected as rows of a file are', () => {
  const records = [
    { id: '007', km: 1.5, region: 'North' },
    { ' REGION': 'north ', KM: '2.5', Id: 8 },
    { km: 'n/a', region: true },
    { km: [3], region: 11 },
    { km: true, region: null },
  ];
  expect(rowsOf(recordsBlock(records, requests))).toEqual([
    ['007', 1.5, 'North'],
    ['8', 2.5, 'North'],
    ['', '!missing', 'true'],
    ['', '!not a number', '11'],
    ['', '!not a number', '!missing'],
  ]);
});

test('one reader gives what a file gives, call after call', async () => {
  const regions = ['North', 'NA', 'north', '11.0', '', 'south'];
  const records = Array.from({ length: 30 }, (_, i) => ({
    id: `é${i}`,
    km: ['1e3', 'x', '', '$4.5'][i % 4],
    region: regions[i % 6],
  }));
  const file = await read(
    ['id,km,region', ...records.map((record) => Object.values(record).join())].join('\n'),
    requests,
  );
  const readRecords = recordReader(requests);
  expect(rowsOf(readRecords([{ region: 'north' }]))).toEqual([['', '!missing', 'north']]);
  const block = readRecords(records);
  expect(rowsOf(block)).toEqual(file.rows);
  expect(block.columns[0].hashes()).toEqual(file.blocks[0].columns[0].hashes());
});

test('a comma is not guessed at, whatever the other records hold', () => {
  const records = [{ km: '1,234' }, { km: '1,5' }];
  const km = (options) => [...recordsBlock(records, [requests[1]], options).columns[0].values];
  expect([km({}), km({ decimal: 'comma' })]).toEqual([
    [Number.NaN, Number.NaN],
    [1.234, 1.5],
  ]);
});

test('a list or an object is no category and no id', () => {
  const regions = [{ region: { name: 'north' } }, { region: ['north'] }];
  expect(rowsOf(recordsBlock(regions, [requests[2]])).flat()).toEqual(Array(2).fill('!not a number or text'));
  expect(rowsOf(recordsBlock([{ id: 1 }, { id: {} }], [requests[0]]))).toEqual([
    ['1'],
    '!the id is not a number or text',
  ]);
});

test("a model's categories and units settle what a lone value means", () => {
  const columns = [
    { name: 'male', use: 'label', keys: ['f', 't'] },
    { name: 'night', use: 'number', fitted: true, duration: true },
    { name: 'urban', use: 'number', fitted: true, percent: 'points' },
    { name: 'km', use: 'number', fitted: true },
  ];
  const { columns: read } = recordsBlock([{ male: true, night: '0:01:30', urban: '60%', km: '60%' }], columns);
  expect(read.map((column) => (column.keys ?? column.values)[0])).toEqual(['t', 90, 60, Number.NaN]);
});

test('only own keys count', () => {
  const block = recordsBlock([JSON.parse('{"__proto__": 1}')], requestsOf(['__proto__:number', 'constructor:label']));
  expect(rowsOf(block)).toEqual([[1, '!missing']]);
});

test('it bundles for a browser without a file reader', async () => {
  const entry = fileURLToPath(new URL('../../shared/table/records.ts', import.meta.url));
  const { outputFiles } = await build({
    entryPoints: [entry],
    bundle: true,
    platform: 'browser',
    format: 'esm',
    write: false,
  });
  expect(outputFiles[0].text).not.toMatch(/\bBuffer\b|papaparse|hyparquet|zod/);
});
