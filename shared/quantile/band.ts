import type { Arena } from '../numeric/arena.ts';
import { WASM } from '../numeric/band.generated.ts';
import { mix } from '../numeric/hash.ts';
import { norm, VectorSum } from '../numeric/vectors.ts';
import { onceFor } from './once-for.ts';
import { CHUNK, type Rows } from './rows.ts';

export interface BandRequest {
  /** The band lies round the planes on the segment between these two, which are often the same. */
  readonly from: Float64Array;
  readonly to: Float64Array;
  readonly perturbation: number;
  /** How many of the nearest rows to keep, beside those that the segment crosses. */
  readonly quota: number;
  /** How many crossed rows to keep before they are sampled too. */
  readonly crossedQuota: number;
  /** The number of rows that will be offered. */
  readonly rows: number;
}

const BINS = 1024;
const ALWAYS = 2 ** 24;
/** The far rows are sampled at this share of the quota for each factor of e in their rank. */
const FAR_SHARE = 0.1;

/** The bins are counted on enough rows to put about this many within the quota. */
const COUNTED_IN_QUOTA = 100;
const DRAWN_AT_ONCE = 8 * CHUNK;

const toolsIn = onceFor((arena: Arena) => ({
  kernel: arena.kernel(WASM),
  counts: arena.allocate(Int32Array, BINS),
  odds: arena.allocate(Int32Array, BINS),
  picked: arena.allocate(Int32Array, DRAWN_AT_ONCE),
  multiples: arena.floats(DRAWN_AT_ONCE),
}));

/**
 * A small problem that stands in for a large one, after Portnoy and Koenker (1997). It keeps every row near a plane,
 * and folds the rest into the gradient, so it is exact within `radius` of that plane. It also keeps a weighted sample
 * of the folded rows, so that further off it is still an unbiased estimate, whose optimum is a good next guess.
 */
export class Band {
  readonly request: BandRequest;
  readonly rows: Rows;
  /** Every row nearer than this was kept. */
  radius = Infinity;
  /** What the offered rows add to the gradient, on the sides where they lie. */
  readonly folded: VectorSum;
  private readonly counts = new Int32Array(BINS);
  private readonly odds = new Int32Array(BINS);
  private offered = 0;
  private counted = 0;
  /** The odds stand until this many rows are kept. */
  private reviseAt = 0;

  /** Takes over `storage` for its rows. */
  constructor(request: BandRequest, storage: Rows) {
    this.request = request;
    this.rows = storage;
    this.folded = new VectorSum(storage.columns);
    storage.clear();
  }

  /** The rows must be in the same arena as the storage. */
  offer(rows: Rows): void {
    this.locate(rows);
    this.folded.add(rows.crossed.value());
    this.offered += rows.count;
    this.count(rows);
    if (this.rows.count >= this.reviseAt) this.setOdds();
    this.keep(rows);
  }

  /** Finds each row's side and bin. */
  private locate(rows: Rows): void {
    const { kernel } = toolsIn(rows.arena);
    const { from, to, perturbation } = this.request;
    const atTo = to === from ? rows.fitted : rows.other;
    const chunks = rows.chunks();
    for (let k = 0; k < chunks.length; k++) {
      rows.project(chunks[k], from);
      if (to !== from) rows.project(chunks[k], to, atTo);
      kernel.locate(rows.pointer, chunks[k].first, chunks[k].count, atTo.pointer, perturbation);
    }
  }

  /** The counts only steer which rows are kept: the radius follows from the odds, whatever they are. */
  private count(rows: Rows): void {
    const { kernel, counts } = toolsIn(rows.arena);

    const { quota, rows: all } = this.request;
    const stride = Math.min((quota * Math.sqrt(rows.count / all)) / COUNTED_IN_QUOTA, 31) | 1;
    counts.values.set(this.counts);
    this.counted += kernel.countBins(rows.pointer, rows.count, stride, counts.pointer);
    this.counts.set(counts.values);
  }

  /** Sets each bin's chance of being kept from its rank, and makes room for the rows that this should keep. */
  private setOdds(): void {
    const { counts, odds } = this;
    const { kernel } = toolsIn(this.rows.arena);
    const { from, perturbation, quota, crossedQuota, rows } = this.request;
    // Rows that tie with the plane have a quota of their own, or they would crowd out all others.
    const firstUntied = kernel.binOf(4 * perturbation * (1 + norm(from))) + 1;
    const multiple = rows / this.counted;
    odds[0] = Math.ceil(Math.min((crossedQuota + quota) / (counts[0] * multiple), 1) * ALWAYS);
    const kept =
      (counts[0] * odds[0]) / ALWAYS +
      fillOdds(odds, counts, 1, firstUntied, quota / multiple) +
      fillOdds(odds, counts, firstUntied, BINS, quota / multiple);
    // Early in a sorted input the expectation can be far too high.
    this.rows.reserve(Math.min(1.1 * kept * multiple + 64, 3 * (quota + crossedQuota), rows));
    this.reviseAt = this.rows.count + quota / 16;
    let firstThinned = 0;
    while (odds[firstThinned] === ALWAYS) firstThinned++;
    if (firstThinned < BINS)
      this.radius = Math.min(this.radius, Math.min(kernel.floorOf(firstThinned), 1e30) * (1 - 1e-6));
  }

  private keep(rows: Rows): void {
    const { kernel, odds, picked, multiples } = toolsIn(rows.arena);
    odds.values.set(this.odds);
    for (let first = 0; first < rows.count; first += DRAWN_AT_ONCE) {
      const count = Math.min(DRAWN_AT_ONCE, rows.count - first);
      const seed = mix(this.request.quota + this.offered + first);
      const found = kernel.draw(rows.pointer, first, count, odds.pointer, seed, picked.pointer, multiples.pointer);
      this.rows.append(rows, picked, multiples, found);
    }
  }
}

/** For a run of bins that share a quota of counted rows. Returns how many of those it should keep. */
function fillOdds(odds: Int32Array, counts: Int32Array, first: number, end: number, quota: number): number {
  let rank = 0;
  let kept = 0;
  let chance = 1;
  for (let bin = first; bin < end; bin++) {
    if (counts[bin] > 0) {
      rank += counts[bin];
      const ratio = quota / rank;
      chance = Math.min(Math.max(ratio * ratio * ratio * ratio, FAR_SHARE * ratio), 1);
      kept += counts[bin] * chance;
    }
    odds[bin] = Math.ceil(chance * ALWAYS);
  }
  return kept;
}
