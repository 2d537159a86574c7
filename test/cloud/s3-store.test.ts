import { randomBytes } from 'node:crypto';
import { expect, test } from 'vitest';
import { InputError } from '../../shared/errors.ts';
import { listInputs } from '../../shared/pipeline/inputs.ts';
import { s3Records } from '../../shared/storage/s3-records.ts';
import { s3Store } from '../../shared/storage/s3-store.ts';
import { checkedStack } from './harness.ts';

const stack = await checkedStack();
const store = stack.bucket;
const records = s3Records(stack.s3, stack.template.outputs.Bucket);
const text = async (...read) => Buffer.from(await store.read(...read)).toString();

async function* pieces(bytes, failure) {
  for (let at = 0; at < bytes.length; at += 1_000_000) yield bytes.subarray(at, at + 1_000_000);
  if (failure) throw failure;
}

test('a range ends before its end, and is empty past the last byte', async () => {
  await store.write('work/digits', '0123456789');
  const ranges = [
    [2, 5],
    [8, 99],
    [3, 3],
    [10, 12],
  ];
  expect(await Promise.all(ranges.map((range) => text('work/digits', { range })))).toEqual(['234', '89', '', '']);
  expect((await store.read('work/digits')).byteOffset).toBe(0);
});

test('a listed version can be read after it is replaced, and one that is gone is bad input', async () => {
  await store.write('work/list/', '');
  await store.write('work/list/a b+c', 'old');
  const listed = await store.list('work/list/');
  expect(listed).toMatchObject([{ key: 'work/list/a b+c', size: 3 }]);
  await store.write(listed[0].key, 'newer');
  expect(await text(listed[0].key, { version: listed[0].version, range: [1, 9] })).toBe('ld');
  await expect(store.read(listed[0].key, { version: 'gone' })).rejects.toBeInstanceOf(InputError);
});

test('a long stream is written in parts, and one that fails leaves nothing', async () => {
  const bytes = randomBytes(9 * 2 ** 20);
  await store.write('work/long', pieces(bytes));
  expect(bytes.equals(await store.read('work/long'))).toBe(true);

  const failure = new InputError('Bad row.');
  await expect(store.write('work/broken', pieces(bytes, failure))).rejects.toBe(failure);
  expect(await store.head('work/broken')).toBeUndefined();
  expect(stack.calls.map(({ operation }) => operation)).toContain('AbortMultipartUpload');
});

test('an object that exists but is forbidden is not taken for missing', async () => {
  const forbidden = Object.assign(new Error(), { $metadata: { httpStatusCode: 403 } });
  const send = async ({ input }) => (input.Prefix ? { Contents: [{ Key: 'secret' }] } : Promise.reject(forbidden));
  await expect(s3Store({ send }, 'bucket').head('secret')).rejects.toBe(forbidden);
  expect(await s3Store({ send }, 'bucket').head('secre')).toBeUndefined();
});

test('writers that race lose no update, and creators agree on one record', async () => {
  const writers = [1, 2, 3, 4, 5];
  await Promise.all(writers.map((writer) => records.update('work/shared.json', (all = []) => [...all, writer])));
  expect((await records.get('work/shared.json')).sort()).toEqual(writers);
  const created = await Promise.all(writers.map((writer) => records.getOrCreate('work/once.json', () => writer)));
  expect(new Set(created).size).toBe(1);
});

test('a table with a log is refused in a bucket too, whole or by one of its files', async () => {
  const [table, part] = ['work/table/', 'work/table/year=2026/part-0.parquet'];
  await Promise.all([part, `${table}_delta_log/0.json`].map((key) => store.write(key, 'x')));
  for (const key of [table, part]) await expect(listInputs(store, [{ key }])).rejects.toThrow(/Delta Lake table/);
});
