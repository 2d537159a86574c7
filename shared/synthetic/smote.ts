import { InputError } from '../errors.ts';
import type { Random } from '../numeric/random.ts';
import { permutation } from '../numeric/sampling.ts';
import { type Blend, Blender } from './blender.ts';
import type { FeatureSpace } from './feature-space.ts';
import { NEIGHBOURS, Neighbourhoods } from './neighbourhoods.ts';
import { PrivacyRule } from './privacy.ts';
import { findRelations, type Relation } from './relations.ts';
import type { Table } from './table.ts';

const TRIES = 50;
const ISOLATED_WEIGHT = 0.25;
/** The stage of a source row that no stage could make a private row from. */
const EXHAUSTED = 255;
const MOST_EXHAUSTED_SHARE = 0.2;

interface Stage {
  /** How many rows a neighbour is drawn from. */
  readonly size: number;
  readonly blend: Blend;
}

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
  readonly made = { nearest: 0, widened: 0, separateWeights: 0 };
  /** Source rows passed over because nothing near them was private. */
  exhausted = 0;
  readonly #source: Table;
  readonly #space: FeatureSpace;
  readonly #random: Random;
  readonly #blender: Blender;
  readonly #stages: readonly Stage[];
  /** For each source row, the stage to start from, so that hopeless ones are not tried again and again. */
  readonly #firstStage: Uint8Array;
  readonly #point: Float32Array;
  #queue: Int32Array = new Int32Array(0);
  #queued = 0;

  constructor(source: Table, space: FeatureSpace, random: Random) {
    this.relations = findRelations(source, random);
    this.#blender = new Blender(source, this.relations, random);
    this.neighbourhoods = new Neighbourhoods(space.placeAll(source), space.width);
    this.privacy = new PrivacyRule(this.neighbourhoods, this.#blender.hasContinuous, random);
    [this.#source, this.#space, this.#random] = [source, space, random];
    this.#stages = stagesFor(source.rows);
    this.#firstStage = new Uint8Array(source.rows);
    this.#point = new Float32Array(space.width);
  }

  draw(rows: number): Table {
    const { fields } = this.#source;
    const cells = new Float64Array(rows * fields.length);
    const parents = Int32Array.from({ length: rows }, () => this.#nextSourceRow());
    // In the index's order, one search finds the last one's memory still in the cache.
    const { places } = this.neighbourhoods;
    for (const i of parents.map((_, i) => i).sort((a, b) => places[parents[a]] - places[parents[b]])) {
      const out = cells.subarray(i * fields.length, (i + 1) * fields.length);
      for (let parent = parents[i]; !this.#drawFrom(parent, out); ) parent = this.#nextSourceRow();
    }
    return { fields, rows, cells };
  }

  /** Every source row takes its turn, in random order, before any takes another. */
  #nextSourceRow(): number {
    if (this.#queued === 0) {
      this.#queue = permutation(this.#source.rows, this.#random);
      this.#queued = this.#source.rows;
    }
    return this.#queue[--this.#queued];
  }

  #drawFrom(row: number, out: Float64Array): boolean {
    if (this.#firstStage[row] === EXHAUSTED) return false;
    for (let s = this.#firstStage[row]; s < this.#stages.length; s++) {
      if (!this.#tryStage(row, this.#stages[s], out)) continue;
      this.#firstStage[row] = Math.max(this.#firstStage[row], s - 1);
      this.made[s === 0 ? 'nearest' : this.#stages[s].blend === 'line' ? 'widened' : 'separateWeights']++;
      return true;
    }
    this.#giveUp(row);
    return false;
  }

  #tryStage(row: number, { size, blend }: Stage, out: Float64Array): boolean {
    const [{ neighbourhoods, privacy }, point, random] = [this, this.#point, this.#random];
    const nearest = neighbourhoods.nearestTo(row).rows;
    const leastWeight = privacy.isIsolated(row) ? ISOLATED_WEIGHT : 0;
    for (let attempt = 0; attempt < TRIES; attempt++) {
      const neighbour =
        size === NEIGHBOURS ? nearest[random.below(NEIGHBOURS)] : neighbourhoods.drawFromCell(row, size, random);
      if (neighbour === row || (blend === 'line' && !privacy.hasRoomBetween(row, neighbour))) continue;
      this.#blender.blend(row, neighbour, blend, leastWeight, out);
      this.#space.place(out, point);
      if (privacy.isTooNear(point, row) || privacy.isTooNear(point, neighbour)) continue;
      if (!this.#blender.breaksRelation(out, row) && !privacy.forbids(point)) return true;
    }
    return false;
  }

  #giveUp(row: number): void {
    this.#firstStage[row] = EXHAUSTED;
    if (++this.exhausted <= MOST_EXHAUSTED_SHARE * this.#source.rows) return;
    throw new InputError(
      'This table leaves too little room for rows that are like the real ones without being near-copies of them. ' +
        'Give it more rows, or leave out with --drop the columns that tell rows apart.',
    );
  }
}
