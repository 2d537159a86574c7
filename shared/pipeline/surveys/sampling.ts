import type { Encoding } from '../../model/encoding/encoding.ts';
import { sum } from '../../numeric/vectors.ts';
import { chancePicker, type Draw, drawnAmong, firstDraw, listLow, rareRules } from '../sample/chance-picker.ts';
import { AUDIT_ROWS, BY_CHANCE, type Picked, pickedAmong, pickedFrom, sampleOf } from '../sample/picked-rows.ts';
import { addRepeats, checksumOf, countKeys, mergeRepeats } from '../workspace/key-files.ts';
import type { KeyFile, Repeats, TrainingSet } from '../workspace/records.ts';
import { trainingBlocks } from '../workspace/training.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { BookPart, Survey, Surveyor } from './surveyor.ts';

interface SampleQuestion {
  readonly set: TrainingSet;
  /** Absent where every row is wanted. */
  readonly draw?: Draw;
  /** Present where the keys are to be counted too. Each part then takes some ranges of them, from every shard. */
  readonly keyFiles?: readonly KeyFile[];
}

interface KeyTally {
  readonly repeats: Repeats;
  /** As `listLow` lists them. */
  readonly low: Float64Array;
}

/** By checksum, for as long as a task lasts. A scorecard's models nearly always have the same keys. */
const tallies = new WeakMap<Workspace, Map<string, KeyTally>>();

async function tallyKeys(part: BookPart, { set, draw }: SampleQuestion, files: readonly KeyFile[]): Promise<KeyTally> {
  const { run, job } = part;
  const known = tallies.getOrInsert(run, new Map());
  const checksum = checksumOf(files);
  const shared = known.get(checksum);
  if (shared) return shared;
  const [repeats, low] = [{ ids: 0, rows: 0 }, [] as number[]];
  await countKeys(run.ofModel(job.model, set), 'keys', files, part, (counts) => {
    addRepeats(repeats, counts);
    if (draw) listLow(counts, draw.limit, low);
  });
  const tally = { repeats, low: new Float64Array(low) };
  known.set(checksum, tally);
  return tally;
}

export const SAMPLE_SURVEY: Survey<SampleQuestion, { picked: Picked; keys?: KeyTally }> = {
  name: 'sample',
  async answer(part, question) {
    const { set, draw, keyFiles } = question;
    const picked = await pickedAmong(
      trainingBlocks(part.run.ofModel(part.job.model, set), part.blocks),
      draw ? chancePicker(draw) : (_, reasons) => reasons.fill(BY_CHANCE),
    );
    return { picked, keys: keyFiles && (await tallyKeys(part, question, keyFiles)) };
  },
};

/**
 * Up to 50,000 training rows, chosen by their own hashes, that show every category that has a column. Keys are counted
 * while rows are picked as if none repeated, so the book is read again only where a drawn one does.
 */
export async function drawSample(
  surveyor: Surveyor,
  set: TrainingSet,
  encoding: Encoding,
  keyFiles: readonly KeyFile[],
): Promise<{ sample: Picked; repeatedIds?: Repeats }> {
  const rows = sum(keyFiles.map((file) => file.keys));
  const hasIds = surveyor.job.plan.columns.id !== undefined;
  const first = rows > AUDIT_ROWS ? firstDraw(rows, rareRules(encoding, rows), hasIds) : undefined;
  const answers = await surveyor.ask(SAMPLE_SURVEY, {
    set,
    draw: first,
    keyFiles: first || hasIds ? keyFiles : undefined,
  });
  const counted = answers.flatMap(({ keys }) => keys ?? []);
  const repeatedIds = hasIds ? mergeRepeats(counted.map(({ repeats }) => repeats)) : undefined;
  if (!first) return { sample: sampleOf(answers.map(({ picked }) => picked)), repeatedIds };

  const draw = drawnAmong(
    first,
    counted.map(({ low }) => low),
  );
  const candidates = draw.repeated.length > 0 ? await surveyor.ask(SAMPLE_SURVEY, { set, draw }) : answers;
  const picker = chancePicker(draw);
  return { sample: sampleOf(candidates.map(({ picked }) => pickedFrom(picked, picker))), repeatedIds };
}
