import { InputError } from '../../errors.ts';
import { type Comparison, ModelComparer } from '../../evidence/monitoring/comparison.ts';
import { type Gate, gateOf } from '../../evidence/quality/finding.ts';
import { refitFindings } from '../../evidence/quality/refit-checks.ts';
import { requestsOf } from '../../model/encoding/encoding.ts';
import { isScorecard, type Scorecard } from '../../scorecard/scorecard.ts';
import type { ObjectStore } from '../../storage/object-store.ts';
import type { RunInput } from '../contract.ts';
import { CardComparer, cardGate, reviewOf } from '../scorecard/card-review.ts';
import { typedBlocks } from '../workspace/blocks.ts';
import { observationsAt } from '../workspace/training.ts';
import { Workspace } from '../workspace/workspace.ts';

export interface Compared extends Comparison {
  /** Whether the second model would replace the first by itself. */
  readonly gate: Gate;
}

/** Scores an input that has been read for scoring with its incumbent and with its model. */
export async function compare(store: ObjectStore, { work }: RunInput): Promise<Compared> {
  const space = new Workspace(store, work);
  const [{ columns, options }, schema, before, after] = await Promise.all([
    space.get('plan'),
    space.get('schema'),
    space.get('incumbent'),
    space.model(),
  ]);
  if (isScorecard(before) && isScorecard(after)) return compareCards(space, before, after);
  if (isScorecard(before) || isScorecard(after))
    throw new InputError('One model is a scorecard and the other a formula, so their scores mean different things.');
  const places = columns.incumbent;
  if (!places) {
    const needed = requestsOf(before.encoding).map(({ name }) => name);
    throw new InputError(`The input lacks a column that the first model needs. It needs: ${needed.join(', ')}.`);
  }
  const comparer = new ModelComparer(before, after, schema.rows);
  for await (const { cells } of typedBlocks(space, schema))
    comparer.add(observationsAt(cells, places), observationsAt(cells, columns.models[0]));
  const comparison = comparer.compare(options.hold.drift);
  return { ...comparison, gate: gateOf(refitFindings(after, options.gate, { model: before, comparison })) };
}

async function compareCards(space: Workspace, before: Scorecard, after: Scorecard): Promise<Compared> {
  const [{ columns, options }, schema] = await Promise.all([space.get('plan'), space.get('schema')]);
  if (!columns.card?.incumbent) throw new InputError('The input lacks a column that the first scorecard needs.');
  const comparer = new CardComparer(before, after, columns, schema.rows);
  for await (const typed of typedBlocks(space, schema)) comparer.add(typed);
  const review = reviewOf(after, options, { incumbent: before, comparer });
  return { ...comparer.compare(options.hold.drift).overall, gate: cardGate(after, review) };
}
