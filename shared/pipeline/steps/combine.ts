import { lossesOf } from '../../evidence/scorecard/card-evidence.ts';
import { FORMAT_VERSION } from '../../model/model.ts';
import { hashText, toHex } from '../../numeric/hash.ts';
import { sum } from '../../numeric/vectors.ts';
import { fitCard } from '../../scorecard/fit-card.ts';
import { asScorecard, type Scorecard } from '../../scorecard/scorecard.ts';
import type { ObjectStore } from '../../storage/object-store.ts';
import type { RunInput } from '../contract.ts';
import { CardComparer, reviewOf } from '../scorecard/card-review.ts';
import { readDriverSample, sampledBlock } from '../scorecard/driver-sample.ts';
import { tripCountsOf } from '../scorecard/trip-counts.ts';
import { fittedBehaviours, writeModelFiles } from '../workspace/model-files.ts';
import { Workspace } from '../workspace/workspace.ts';

/** Makes one scorecard of the behaviours' models: fits its overall score and its credibility, and reviews it. */
export async function combine(store: ObjectStore, { work }: RunInput): Promise<void> {
  const space = new Workspace(store, work);
  const plan = await space.get('plan');
  const { options, columns } = plan;
  const [behaviours, sample, trips] = await Promise.all([
    fittedBehaviours(space, options),
    readDriverSample(space, await space.get('schema')),
    tripCountsOf(space, plan),
  ]);
  const { read, accepted, rejections } = sample;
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
    training: { read, rows: accepted, rejected: sum(rejections.map(({ rows }) => rows)) },
    trips: trips && lossesOf(trips),
    ...fitCard(sample.measured),
    behaviours,
  };

  const incumbent = plan.hasIncumbent ? await space.get('incumbent') : undefined;
  const before = asScorecard(incumbent);
  const comparer = before && columns.card?.incumbent && new CardComparer(before, card, columns, sample.lots.length);
  comparer?.add(sampledBlock(sample));
  const review = reviewOf(card, options, { trips, incumbent, comparer });
  await Promise.all([
    writeModelFiles(space, card),
    space.put('review', { ...review, rejections, fittedAt: Date.now() }),
  ]);
}
