import type { ObjectStore } from '../storage/object-store.ts';
import { agreeFormats } from '../table/formats.ts';
import { MAX_SHARDS, type RunInput, type Shards } from './contract.ts';
import { noRows } from './plan.ts';
import { type BlockEntry, Workspace } from './workspace.ts';

/** Decides each column's type and format for the whole input, numbers the rows, and deals the blocks into shards. */
export async function agree(store: ObjectStore, { work }: RunInput): Promise<Shards> {
  const space = new Workspace(store, work);
  const [{ columns, options }, { files, shards }] = await Promise.all([space.get('plan'), space.get('inputs')]);
  const surveys = await space.getEach('survey', shards.keys());
  const surveyed = surveys.flatMap((blocks, shard) => blocks.map((block, k) => ({ ...block, name: `${shard}-${k}` })));
  if (surveyed.length === 0) throw noRows(files);
  const formats = agreeFormats(
    surveyed.map(({ evidence }) => evidence),
    columns.requests,
    options,
    files,
  );

  let rows = 0;
  const rowsOfFile = files.map(() => 0);
  const blocks = surveyed.map((block, index): BlockEntry => {
    const origins = block.origins.map((origin) => {
      rowsOfFile[origin.file] += origin.rows;
      return { file: files[origin.file].name, rows: origin.rows, rowsBefore: rowsOfFile[origin.file] - origin.rows };
    });
    rows += block.rows;
    return { index, name: block.name, rows: block.rows, rowsBefore: rows - block.rows, origins };
  });
  // A file that could not be split, such as a gzipped one, is shared out from here on.
  const count = Math.min(blocks.length, MAX_SHARDS);
  const boundary = (shard: number): number => Math.floor((shard * blocks.length) / count);
  const dealt = Array.from({ length: count }, (_, shard) => blocks.slice(boundary(shard), boundary(shard + 1)));

  const categories = formats
    .slice(0, columns.modelColumns)
    .flatMap(({ kind }, place) => (kind === 'label' ? [place] : []));
  const groups = options.evidence === 'on' ? [...new Set([...columns.groups, ...categories])] : [];
  await space.put('agreement', { formats, shards: dealt, rows, groups, readAt: Date.now() });
  return { shards: count };
}
