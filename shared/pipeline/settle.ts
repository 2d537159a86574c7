import { parseAnchorChoice } from '../model/anchor-choice.ts';
import { Audit } from '../model/audit.ts';
import { toHex } from '../numeric/hash.ts';
import { sum } from '../numeric/vectors.ts';
import type { ObjectStore } from '../storage/object-store.ts';
import { auditSample } from './audit-sample.ts';
import { packCells } from './blocks.ts';
import type { Anchors, RunInput } from './contract.ts';
import { Workspace } from './workspace.ts';

/** Fixes the encoding and the solver's frame, fits every level on the audit sample, and chooses the anchors. */
export async function settle(store: ObjectStore, { work }: RunInput): Promise<Anchors> {
  const space = new Workspace(store, work);
  const [plan, agreement] = await Promise.all([space.get('plan'), space.get('agreement')]);
  const screenings = await space.getEach('screening', agreement.shards.keys());
  const { cells, encoding, design, frame, isWhole } = await auditSample(space, plan, agreement, screenings);
  const { options } = plan;
  const audit = new Audit(design, frame, options.scoreRule, isWhole);
  const { anchors, error } = audit.choose(parseAnchorChoice(options.anchors), options.interpolation);

  const rejected = sum(screenings.flatMap(({ rejections }) => rejections.map(({ rows }) => rows)));
  await Promise.all([
    space.write('sample', 0, packCells(cells)),
    space.put('settlement', {
      encoding,
      frame,
      tilt: [...audit.tilt],
      guesses: audit.solutions.map(({ point }) => [...point]),
      baselines: audit.responseQuantiles.map((value) => (value - frame.responseCentre) / frame.responseScale),
      anchors,
      scale: audit.scales[options.interpolation],
      interpolation: error,
      tolerance: audit.rule.tolerance,
      training: { read: agreement.rows, rejected, rows: sum(screenings.map(({ rows }) => rows)) },
      weight: sum(screenings.map(({ weight }) => weight)),
      sampleRows: design.y.length,
      dataHash: toHex(...[0, 1].map((word) => sum(screenings.map(({ hash }) => hash[word])))),
    }),
  ]);
  return { anchors };
}
