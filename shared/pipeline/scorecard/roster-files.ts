import { KeyCounts } from '../../numeric/key-counts.ts';
import { pack, unpack } from '../../table/packed.ts';
import type { Utf8Texts } from '../../table/types.ts';
import { takeTexts, textReader } from '../../table/utf8-texts.ts';
import { IdTable, isMissingId, plainId, Roster, rowsWithNewIds } from '../../trips/roster.ts';
import { readAhead } from '../workspace/blocks.ts';
import type { BlockEntry } from '../workspace/records.ts';
import type { Workspace } from '../workspace/workspace.ts';

export const writeRoster = (space: Workspace, { exact, loose }: Roster): Promise<void> =>
  space.write('roster', 0, pack(null, [exact.slots, loose.slots]));

export async function readRoster(space: Workspace): Promise<Roster> {
  const [exact, loose] = unpack(await space.read('roster', 0)).arrays as Int32Array[];
  return new Roster(new IdTable(exact), new IdTable(loose));
}

/** Notes the ids that a block of trips is the first to have, for a run that has no driver table. */
export function writeNewIds(space: Workspace, block: string, ids: Utf8Texts, seen: KeyCounts): Promise<void> {
  const { bytes, offsets } = takeTexts(ids, rowsWithNewIds(ids, seen));
  return space.write('newIds', block, pack(null, [bytes, offsets]));
}

/** Every driver that those notes name, in order of id. */
export async function readDriverIds(space: Workspace, blocks: readonly BlockEntry[]): Promise<string[]> {
  const seen = new KeyCounts(1024);
  const found = new Set<string>();
  for await (const packed of readAhead(blocks, ({ name }) => space.read('newIds', name))) {
    const [bytes, offsets] = unpack(packed).arrays as [Uint8Array, Uint32Array];
    const rows = rowsWithNewIds({ bytes, offsets }, seen);
    const textAt = textReader(takeTexts({ bytes, offsets }, rows));
    for (const k of rows.keys()) found.add(plainId(textAt(k)));
  }
  const ids = [...found].filter((id) => !isMissingId(id)).sort();
  return ids.every((id) => /^\d+$/.test(id)) ? ids.sort((a, b) => a.length - b.length) : ids;
}
