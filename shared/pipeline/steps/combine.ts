import { behavioursOf } from '../../config/scorecard-options.ts';
import { countRejections, type RejectionCount } from '../../evidence/rejection-counts.ts';
import { lossesOf } from '../../evidence/scorecard/card-evidence.ts';
import { rulesOf } from '../../model/encoding/acceptance.ts';
import { type Cells, joinCells, takeCells } from '../../model/encoding/cells.ts';
import { rowHashes } from '../../model/encoding/row-hashes.ts';
import { FORMAT_VERSION } from '../../model/model.ts';
import { hashText, toHex, unitHash } from '../../numeric/hash.ts';
import { sum } from '../../numeric/vectors.ts';
import { BehaviourScorer } from '../../scorecard/behaviour-scorer.ts';
import { fitCard } from '../../scorecard/fit-card.ts';
import { asScorecard, type Scorecard } from '../../scorecard/scorecard.ts';
import { screen } from '../../scorecard/screening.ts';
import type { ObjectStore } from '../../storage/object-store.ts';
import type { RunInput } from '../contract.ts';
import { rejectedLines } from '../rejections.ts';
import { absentRows, cardRowsAt } from '../scorecard/card-blocks.ts';
import { CardComparer, reviewOf } from '../scorecard/card-review.ts';
import { tripCountsOf } from '../scorecard/trip-counts.ts';
import { type TypedBlock, typedBlocks } from '../workspace/blocks.ts';
import { writeModelFiles } from '../workspace/model-files.ts';
import type { Plan } from '../workspace/records.ts';
import { observationsAt } from '../workspace/training.ts';
import { Workspace } from '../workspace/workspace.ts';

/** So many drivers place an overall score to within about half a point. */
const SAMPLE_ROWS = 25_000;

/** Makes one scorecard of the behaviours' models: fits its overall score and its credibility, and reviews it. */
export async function combine(store: ObjectStore, { work }: RunInput): Promise<void> {
  const space = new Workspace(store, work);
  const plan = await space.get('plan');
  const { options, columns } = plan;
  const behaviours = await Promise.all(
    behavioursOf(options).map(async (behaviour, k) => ({ ...behaviour, model: await space.ofModel(k).get('model') })),
  );
  const [{ sample, training, rejections }, trips] = await Promise.all([
    survey(space, plan, behaviours),
    tripCountsOf(space, plan),
  ]);
  const scorer = new BehaviourScorer(behaviours, options.minimumDistance);
  const halves = columns.card?.halves?.map((places) => scorer.measure(cardRowsAt(sample, places)));
  const hashes = behaviours.map(({ model }) => model.dataHash).join();
  const card: Scorecard = {
    formatVersion: FORMAT_VERSION,
    kind: 'scorecard',
    options: {
      ...behaviours[0].model.options,
      formula: undefined,
      behaviours: options.behaviours ?? [],
      peers: options.peers,
      distance: options.distance ?? '',
      minimumDistance: options.minimumDistance,
      trips: options.trips && { ...options.trips, maximumDistance: trips?.maximumDistance },
    },
    dataHash: toHex(hashText(hashes, 1), hashText(hashes, 2)),
    training,
    trips: trips && lossesOf(trips),
    ...fitCard({ rows: sample.block.rows, current: scorer.measure(cardRowsAt(sample, columns.models)), halves }),
    behaviours,
  };

  const incumbent = plan.hasIncumbent ? await space.get('incumbent') : undefined;
  const before = asScorecard(incumbent);
  const comparer = before && columns.card?.incumbent && new CardComparer(before, card, columns, sample.block.rows);
  comparer?.add(sample);
  const review = reviewOf(card, options, { trips, incumbent, comparer });
  await Promise.all([
    writeModelFiles(space, card),
    space.put('review', { ...review, rejections, fittedAt: Date.now() }),
  ]);
}

interface Survey {
  /** Up to about SAMPLE_ROWS of the drivers that can be scored, in an order that their hashes alone decide. */
  readonly sample: Pick<TypedBlock, 'block' | 'cells'>;
  readonly training: Scorecard['training'];
  readonly rejections: readonly RejectionCount[];
}

async function survey(space: Workspace, plan: Plan, behaviours: Scorecard['behaviours']): Promise<Survey> {
  const [schema, inputs] = await Promise.all([space.get('schema'), space.get('inputs')]);
  const { columns, options, task } = plan;
  const rules = behaviours.map(({ model }) => rulesOf(model.encoding));
  const share = SAMPLE_ROWS / behaviours[0].model.training.rows;
  const parts: Cells[][] = [];
  const chances: number[] = [];
  let [read, rows, rejections] = [0, 0, [] as RejectionCount[]];
  for await (const typed of typedBlocks(space, schema)) {
    const screening = screen(rules, cardRowsAt(typed, columns.models), options.minimumDistance);
    const keys = typed.ids?.hashes() ?? rowHashes(observationsAt(typed.cells, columns.models[0]));
    const picked = screening.accepted.filter((row) => unitHash(keys[2 * row] | 0) < share);
    for (const row of picked) chances.push(unitHash(keys[2 * row] | 0) + unitHash(keys[2 * row + 1] | 0) / 2 ** 32);
    parts.push(typed.cells.map((cells) => takeCells(cells, picked)));
    read += typed.block.rows - absentRows(plan, inputs, typed).size;
    rows += screening.accepted.length;
    rejections = countRejections([...rejections, ...screening.rejections]);
    // Otherwise scoring lists them.
    if (task === 'fit') await space.write('rejected', typed.entry.index, rejectedLines(typed, screening.rejections));
  }
  const order = [...chances.keys()].sort((a, b) => chances[a] - chances[b]);
  const cells = parts[0].map((_, place) => takeCells(joinCells(parts.map((part) => part[place])), order));
  return {
    sample: { cells, block: { rows: order.length, columns: [], malformed: new Map() } },
    training: { read, rows, rejected: sum(rejections.map((reason) => reason.rows)) },
    rejections,
  };
}
