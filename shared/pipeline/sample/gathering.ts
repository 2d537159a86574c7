import { pack, unpack } from '../../table/packed.ts';
import { byScan } from '../scan-tasks.ts';
import { readAhead } from '../workspace/blocks.ts';
import type { FilteredShard, InputSchema, ModelRecords, Plan } from '../workspace/records.ts';
import { readTraining, type TrainingBlock, writeTraining } from '../workspace/training.ts';
import type { ModelSpace } from '../workspace/workspace.ts';
import { chancePicker, drawKeys } from './chance-picker.ts';
import { joinPicked, type Picker, pickedFrom } from './sample-pool.ts';

// The sample of a book in several shards is gathered by several tasks, so that no one of them reads every row.

export async function writeDraw(
  space: ModelSpace,
  draw: ModelRecords['draw'],
  filtered: readonly FilteredShard[],
): Promise<void> {
  const keys = await drawKeys(space, draw.encoding, filtered);
  await Promise.all([space.put('draw', draw), space.write('drawnKeys', 0, pack(null, [keys]))]);
}

export async function storedPicker(space: ModelSpace, plan: Plan): Promise<Picker> {
  const [{ encoding, rows }, keys] = await Promise.all([space.get('draw'), space.read('drawnKeys', 0)]);
  return chancePicker(unpack(keys).arrays[0] as Int32Array, plan, encoding, rows);
}

export async function gatherPart(
  space: ModelSpace,
  { shards }: InputSchema,
  part: number,
  picker: Picker,
): Promise<void> {
  const picked = [];
  for await (const block of readAhead(byScan(shards)[part].flat(), ({ index }) => readTraining(space, index)))
    picked.push(pickedFrom(block, picker));
  await writeTraining(space, `gathered-${part}`, joinPicked(picked));
}

export const gatheredParts = (space: ModelSpace, { shards }: InputSchema): AsyncIterable<TrainingBlock> =>
  readAhead(byScan(shards).keys(), (part) => readTraining(space, `gathered-${part}`));
