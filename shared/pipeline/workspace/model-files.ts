import type { Options } from '../../config/options.ts';
import { behavioursOf } from '../../config/scorecard-options.ts';
import { coefficientTable } from '../../model/coefficient-table.ts';
import { modelText } from '../../model/model.ts';
import { cardCoefficients } from '../../scorecard/coefficients.ts';
import { isScorecard, parseStoredModel, type Scorecard, type StoredModel } from '../../scorecard/scorecard.ts';
import type { ObjectStore } from '../../storage/object-store.ts';
import { encodeBatches } from '../../table/write.ts';
import type { InputLocation } from '../contract.ts';
import { pinned } from '../inputs.ts';
import type { Workspace } from './workspace.ts';

/** Several times the widest model. */
const MAX_MODEL_BYTES = 64 * 2 ** 20;

export async function readModel(store: ObjectStore, source: InputLocation): Promise<StoredModel> {
  const { key, version, size } = await pinned(store, source);
  const bytes = size > MAX_MODEL_BYTES ? new Uint8Array() : await store.read(key, { version });
  return parseStoredModel(new TextDecoder().decode(bytes), key);
}

export async function writeModelFiles(space: Workspace, model: StoredModel): Promise<void> {
  await space.store.write(
    space.outputKey('coefficients.csv'),
    encodeBatches(isScorecard(model) ? cardCoefficients(model) : [coefficientTable(model)], 'csv'),
  );
  await space.store.write(space.outputKey('model.json'), modelText(model));
}

/** A scorecard's behaviours, once `reduce` has made each one's model. */
export const fittedBehaviours = (space: Workspace, options: Options): Promise<Scorecard['behaviours']> =>
  Promise.all(
    behavioursOf(options).map(async (behaviour, k) => ({ ...behaviour, model: await space.ofModel(k).get('model') })),
  );
