import pMap from 'p-map';
import * as z from 'zod';
import { type Manifest, outputPrefix } from '../../shared/pipeline/contract.ts';
import { modelsPrefix, versionPrefix } from '../runs/layout.ts';
import { compactTime, digest } from '../runs/run-id.ts';
import { records, store } from '../runtime/bucket.ts';
import type { Candidate } from './promotion.ts';

export const VersionName = z.string().regex(/^\d{8}T\d{9}Z-[0-9a-f]{8}$/, "That is not a model's version.");

export const versionName = (run: string, startedAt: string): string => `${compactTime(startedAt)}-${digest([run], 8)}`;

/** The content of version.json. A version exists once this does. */
export interface Version extends Omit<Candidate, 'firstModel'> {
  readonly options: unknown;
  readonly dataHash: string;
  readonly rows: Manifest['rows'];
  readonly inputs: Manifest['inputs'];
}

// Not rejected.csv or the scores: a version is kept for good, so it holds no driver's row.
const FILES = ['model.json', 'coefficients.csv', 'metrics.json', 'report.html'];

const recordKey = (portfolio: string, version: string): string => `${versionPrefix(portfolio, version)}version.json`;

/** The bucket accepts only create-if-absent here, which rules out CopyObject. */
export async function saveVersion(
  portfolio: string,
  version: Version,
  work: string,
  files: readonly string[],
): Promise<void> {
  const prefix = versionPrefix(portfolio, version.version);
  const kept = files.filter((file) => FILES.includes(file));
  await pMap(kept, async (file) => records.createFile(prefix + file, await store.read(outputPrefix(work) + file)));
  await records.getOrCreate(recordKey(portfolio, version.version), () => version);
}

export const findVersion = (portfolio: string, version: string): Promise<Version | undefined> =>
  records.get(recordKey(portfolio, version));

/** Newest first, and without their inputs, of which each may have thousands. */
export async function listVersions(
  portfolio: string,
  limit: number,
  after?: string,
): Promise<{ versions: Omit<Version, 'inputs'>[]; next?: string }> {
  const names: string[] = [];
  for await (const { key } of store.entries(modelsPrefix(portfolio), { shallow: true })) {
    const name = VersionName.safeParse(key.split('/')[2]).data;
    if (name && (after === undefined || name < after)) names.push(name);
  }
  const page = names.sort().reverse().slice(0, limit);
  const versions = await pMap(page, async (name) => {
    const version = await findVersion(portfolio, name);
    return version ? [{ ...version, inputs: undefined }] : [];
  });
  return { versions: versions.flat(), next: names.length > limit ? page.at(-1) : undefined };
}
