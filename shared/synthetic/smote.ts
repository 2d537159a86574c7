import { InputError } from '../errors.ts';
import type { Random } from '../numeric/random.ts';
import { type Blend, Blender } from './blender.ts';
import type { FeatureSpace } from './feature-space.ts';
import { NEIGHBOURS, Neighbourhoods } from './neighbourhoods.ts';
import { PrivacyRule } from './privacy.ts';
import { findRelations, type Relation } from './relations.ts';
import { permutation, rowsWhere } from './sampling.ts';
import type { Table } from './table.ts';

const TRIES = 50;
const TRIAL_ROWS = 5000;
const ISOLATED_WEIGHT = 0.25;
/** The stage of a source row that no stage could make a private row from. */
const EXHAUSTED = 255;
const MOST_EXHAUSTED_SHARE = 0.2;

interface Stage {
  /** How many rows a neighbour is drawn from. */
  readonly size: number;
  readonly blend: Blend;
}

/** One synthetic row in the making. */
interface Draft {
  readonly values: Float64Array;
  /** In the source. */
  row: number;
  /** Counts on through the stages, `TRIES` to each. */
  tries: number;
}

const noRows = () => ({ nearest: 0, widened: 0, separateWeights: 0 });

function stagesFor(rows: number): Stage[] {
  const sizes = [NEIGHBOURS, 32];
  while (sizes[sizes.length - 1] < rows) sizes.push(4 * sizes[sizes.length - 1]);
  const using = (blend: Blend): Stage[] => sizes.map((size) => ({ size, blend }));
  return [...using('line'), ...using('box'), ...using('loose')];
}

/** Extended SMOTE (So, Boucher and Valdez, 2021), redrawing rows that come too near a real one. */
export class Smote {
  readonly relations: readonly Relation[];
  readonly neighbourhoods: Neighbourhoods;
  readonly privacy: PrivacyRule;
  /** Rows made so far: from the nearest neighbours by the paper's rule, and otherwise. */
  made = noRows();
  /** The columns whose spread is restored after blending. */
  readonly stretched: readonly number[];
  /** Source rows passed over because nothing near them was private. */
  exhausted = 0;
  readonly #source: Table;
  readonly #space: FeatureSpace;
  readonly #random: Random;
  readonly #blender: Blender;
  readonly #stages: readonly Stage[];
  /** For each source row, the stage to start from, so that hopeless ones are not tried again and again. */
  readonly #firstStage: Uint8Array;
  #queue: Int32Array = new Int32Array(0);
  #queued = 0;

  constructor(source: Table, space: FeatureSpace, random: Random) {
    this.relations = findRelations(source, random);
    this.#blender = new Blender(source, this.relations, random);
    this.neighbourhoods = new Neighbourhoods(space.placeAll(source), space.width);
    this.privacy = new PrivacyRule(this.neighbourhoods, this.#blender.continuous, random);
    [this.#source, this.#space, this.#random] = [source, space, random];
    this.#stages = stagesFor(source.rows);
    this.#firstStage = new Uint8Array(source.rows);
    const { table, parents } = this.#drawWithParents(Math.min(TRIAL_ROWS, source.rows));
    this.stretched = this.#blender.learnStretches(parents, table);
    [this.made, this.#queued] = [noRows(), 0];
  }

  draw(rows: number): Table {
    return this.#drawWithParents(rows).table;
  }

  /** Works in rounds, as the index answers many queries at once much faster than one by one. */
  #drawWithParents(rows: number): { table: Table; parents: Int32Array } {
    const { fields } = this.#source;
    const { width } = this.#space;
    const cells = new Float64Array(rows * fields.length);
    const points = new Float32Array(rows * width);
    const all = Array.from({ length: rows }, (_, i) => ({
      values: cells.subarray(i * fields.length, (i + 1) * fields.length),
      ...this.#freshStart(),
    }));
    const { places } = this.neighbourhoods;
    let drafts = all.toSorted((a, b) => places[a.row] - places[b.row]);
    this.neighbourhoods.survey(Int32Array.from(drafts, ({ row }) => row));
    while (drafts.length > 0) {
      for (const [i, draft] of drafts.entries()) {
        while (!this.#propose(draft, points.subarray(i * width, (i + 1) * width))) this.#giveUp(draft);
      }
      const exempt = rowsWhere(drafts.length, (i) => this.privacy.isExempt(drafts[i].values));
      const isForbidden = this.privacy.forbids(points.subarray(0, drafts.length * width), exempt);
      for (const [i, draft] of drafts.entries()) if (!isForbidden[i]) this.#accept(draft);
      drafts = drafts.filter((_, i) => isForbidden[i]);
    }
    return { table: { fields, rows, cells }, parents: Int32Array.from(all, ({ row }) => row) };
  }

  /** Every source row takes its turn, in random order, before any takes another. */
  #freshStart(): Pick<Draft, 'row' | 'tries'> {
    if (this.#queued === 0) {
      this.#queue = permutation(this.#source.rows, this.#random);
      this.#queued = this.#source.rows;
    }
    const row = this.#queue[--this.#queued];
    return { row, tries: TRIES * this.#firstStage[row] };
  }

  /** Redraws until the quick tests pass, and writes the result's coordinates to `point`. False if the tries run out. */
  #propose(draft: Draft, point: Float32Array): boolean {
    const [{ neighbourhoods, privacy }, { row, values }, random] = [this, draft, this.#random];
    const nearest = neighbourhoods.nearestTo(row).rows;
    const leastWeight = privacy.isIsolated(row) ? ISOLATED_WEIGHT : 0;
    const needsRoom = !privacy.isExempt(this.#source.cells, row * values.length);
    while (draft.tries < TRIES * this.#stages.length) {
      const { size, blend } = this.#stages[Math.floor(draft.tries++ / TRIES)];
      const neighbour =
        size === NEIGHBOURS ? nearest[random.below(NEIGHBOURS)] : neighbourhoods.drawFromCell(row, size, random);
      if (neighbour === row || (needsRoom && blend === 'line' && !privacy.hasRoomBetween(row, neighbour))) continue;
      this.#blender.blend(row, neighbour, blend, leastWeight, values);
      this.#space.place(values, point);
      const isNear = privacy.isTooNear(point, row) || privacy.isTooNear(point, neighbour);
      if (isNear && !privacy.isExempt(values)) continue;
      // Only now, since a stretch could be undone and so must not be what makes a row private.
      this.#blender.stretch(values, row);
      if (this.#blender.breaksRelation(values, row)) continue;
      this.#space.place(values, point);
      return true;
    }
    return false;
  }

  #accept({ row, tries }: Draft): void {
    const stage = Math.floor((tries - 1) / TRIES);
    this.#firstStage[row] = Math.max(this.#firstStage[row], stage - 1);
    this.made[stage === 0 ? 'nearest' : this.#stages[stage].blend === 'line' ? 'widened' : 'separateWeights']++;
  }

  /** Moves a draft on to the next source row. */
  #giveUp(draft: Draft): void {
    if (this.#firstStage[draft.row] !== EXHAUSTED) this.exhausted++;
    this.#firstStage[draft.row] = EXHAUSTED;
    Object.assign(draft, this.#freshStart());
    this.neighbourhoods.survey(Int32Array.of(draft.row));
    if (this.exhausted <= MOST_EXHAUSTED_SHARE * this.#source.rows) return;
    throw new InputError(
      'This table leaves too little room for rows that are like the real ones without being near-copies of them. ' +
        'Give it more rows, or leave out with --drop the columns that tell rows apart.',
    );
  }
}
