import fs from 'node:fs';
import { expect, it } from 'vitest';
import { sharedBlobs, withBlobs } from '../../local/shared-blobs.ts';
import { folderStore } from '../../shared/storage/folder-store.ts';
import { scratch } from '../helpers.ts';

it('keeps working arrays in memory until it is full, and everything else on disk', async () => {
  const work = `${scratch()}/`;
  const store = withBlobs(folderStore(), sharedBlobs(64));
  const names = ['first.bin', 'second.bin', 'scores.parquet'];
  for (const [k, name] of names.entries())
    await store.write(work + name, [Uint8Array.of(k, 1), Uint8Array.of(2, 3)], { isScratch: k < 2 });

  expect(fs.readdirSync(work).sort()).toEqual(['scores.parquet', 'second.bin']);
  for (const [k, name] of names.entries()) {
    expect([...(await store.read(work + name))]).toEqual([k, 1, 2, 3]);
    expect([...(await store.read(work + name, { range: [1, 3] }))]).toEqual([1, 2]);
  }
});
