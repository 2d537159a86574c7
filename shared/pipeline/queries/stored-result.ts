import * as z from 'zod';
import { InputError } from '../../errors.ts';
import type { ObjectStore } from '../../storage/object-store.ts';
import { readBlocks } from '../../table/blocks.ts';
import { listColumns } from '../../table/shards.ts';
import type { Block, ColumnRequest, InputFile } from '../../table/types.ts';
import { MANIFEST } from '../contract.ts';
import { pinned } from '../inputs.ts';

/** As much of a manifest as every release has written. */
const StoredManifest = z.object({
  formatVersion: z.int(),
  task: z.string(),
  files: z.array(z.string()),
  inputs: z.array(z.object({ size: z.number() })).default([]),
  hold: z.object({ held: z.boolean() }).optional(),
});

const MANIFEST_VERSION = 1;
const PART = /^scores\/[\w.-]+$/;

/** A result folder of `run` or `score`, by this release or an earlier one. */
export interface StoredResult {
  /** Ends with `/`. */
  readonly folder: string;
  readonly manifest: z.infer<typeof StoredManifest>;
  readonly parts: readonly InputFile[];
  /** Of the scores. The id's is first. */
  readonly columns: readonly string[];
}

export async function resultFile(store: ObjectStore, folder: string, name: string): Promise<InputFile> {
  const key = folder + name;
  return { ...(await pinned(store, { key })), name: key, relativePath: '' };
}

/** One of a result's JSON files, as far as `schema` describes it. */
export async function resultJson<Content>(
  store: ObjectStore,
  folder: string,
  name: string,
  schema: z.ZodType<Content>,
): Promise<Content> {
  const { key } = await resultFile(store, folder, name);
  const text = new TextDecoder().decode(await store.read(key));
  try {
    return schema.parse(JSON.parse(text));
  } catch (cause) {
    throw new InputError(`${key} is damaged, or was not written by tauscore. Restore it, or score again.`, { cause });
  }
}

export async function openResult(store: ObjectStore, folder: string): Promise<StoredResult> {
  if (!folder.endsWith('/') || !(await store.head(folder + MANIFEST)))
    throw new InputError(`${folder} is not a result: give the --out folder of run or score, which has a ${MANIFEST}.`);
  const manifest = await resultJson(store, folder, MANIFEST, StoredManifest);
  if (manifest.formatVersion > MANIFEST_VERSION)
    throw new InputError(`${folder} is from a newer tauscore. Upgrade this one.`);
  const parts = await Promise.all(
    manifest.files.filter((name) => PART.test(name)).map((name) => resultFile(store, folder, name)),
  );
  if (parts.length === 0)
    throw new InputError(
      `${folder} is a result of ${manifest.task}, and has no scores. Give a result of run or score.`,
    );
  return { folder, manifest, parts, columns: await listColumns(store, parts, {}, ['score']) };
}

/** Reads files that we wrote, in which no number or label is ambiguous. */
export async function readOwnFiles(
  store: ObjectStore,
  files: readonly InputFile[],
  requests: readonly ColumnRequest[],
  onRows?: (rows: number) => void,
): Promise<Block[]> {
  return (await readBlocks(store, files, requests, { decimal: 'point', na: 'label' }, { onRows })).blocks;
}
