import { InputError } from '../errors.ts';
import { requestsOf } from '../model/encoding.ts';
import { type Comparison, Migration, scoresOrZero } from '../model/monitoring/comparison.ts';
import { type Gate, gateOf } from '../model/monitoring/verdicts.ts';
import type { ObjectStore } from '../storage/object-store.ts';
import { typedBlocks } from './blocks.ts';
import type { RunInput } from './contract.ts';
import { Workspace } from './workspace.ts';

export interface Compared extends Comparison {
  /** Whether the second model would replace the first by itself. */
  readonly gate: Gate;
}

/** Scores an input that has been read for scoring with its incumbent and with its model. */
export async function compare(store: ObjectStore, { work }: RunInput): Promise<Compared> {
  const space = new Workspace(store, work);
  const [{ columns, options }, agreement, before, after] = await Promise.all([
    space.get('plan'),
    space.get('agreement'),
    space.get('incumbent'),
    space.model(),
  ]);
  const places = columns.incumbent;
  if (!places) {
    const needed = requestsOf(before.encoding).map(({ name }) => name);
    throw new InputError(`The input lacks a column that the first model needs. It needs: ${needed.join(', ')}.`);
  }
  const migration = new Migration();
  for await (const { cells } of typedBlocks(space, agreement)) {
    migration.add(
      scoresOrZero(
        before,
        places.map((place) => cells[place]),
      ),
      scoresOrZero(after, cells.slice(0, columns.modelColumns)),
    );
  }
  const comparison = migration.compare(before, after);
  return { ...comparison, gate: gateOf(after, options.gate, { model: before, comparison }) };
}
