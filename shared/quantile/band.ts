import type { Arena } from '../numeric/arena.ts';
import { WASM } from '../numeric/band.generated.ts';
import { mix } from '../numeric/hash.ts';
import { norm, VectorSum } from '../numeric/vectors.ts';
import { CHUNK, onceFor, type Rows } from './rows.ts';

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

type BandKernel = Record<'binOf' | 'floorOf' | 'locate' | 'draw', (...args: number[]) => number>;

const BINS = 1024;
const ALWAYS = 2 ** 24;
/** The far rows are sampled at this share of the quota for each factor of e in their rank. */
const FAR_SHARE = 0.1;

const toolsIn = onceFor((arena: Arena) => ({
  kernel: arena.kernel<BandKernel>(WASM),
  counts: arena.allocate(Int32Array, BINS),
  odds: arena.allocate(Int32Array, BINS),
  changes: arena.floats(CHUNK),
  picked: arena.allocate(Int32Array, 8 * CHUNK),
  multiples: new Float64Array(8 * CHUNK),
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
  private offered = 0;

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
    const expected = this.setOdds();
    // Early in a sorted input the expectation can be far too high.
    this.rows.reserve(
      Math.min(1.1 * expected + 64, 3 * (this.request.quota + this.request.crossedQuota), this.request.rows),
    );
    this.keep(rows);
  }

  /** Finds each row's side and bin. */
  private locate(rows: Rows): void {
    const { kernel, counts, changes } = toolsIn(rows.arena);
    const { from, to, perturbation } = this.request;
    const { x, y, jitter, inverseNorm, weight, below, bins } = rows;
    const [atFrom, atTo] = [rows.scratch[0], rows.scratch[to === from ? 0 : 1]];
    counts.values.set(this.counts);
    for (const chunk of rows.chunks()) {
      const { first, count } = chunk;
      x.project(chunk, from, atFrom);
      if (to !== from) x.project(chunk, to, atTo);
      // biome-ignore format: one call with a pointer for each array
      kernel.locate(count, atFrom.pointer, atTo.pointer, y.at(first), jitter.at(first), perturbation,
        inverseNorm.at(first), weight.at(first), below.at(first), changes.pointer, bins.at(first), counts.pointer);
      rows.crossed.add(x, chunk, changes.pointer);
    }
    this.counts.set(counts.values);
  }

  /** Sets each bin's chance of being kept from its rank, and returns how many rows that should keep in all. */
  private setOdds(): number {
    const { from, perturbation, quota, crossedQuota, rows } = this.request;
    const { kernel, odds: slab } = toolsIn(this.rows.arena);
    const odds = slab.values;
    // Rows that tie with the plane have a quota of their own, or they would crowd out all others.
    const lastTiedBin = kernel.binOf(4 * perturbation * (1 + norm(from)));
    let [rank, expected, firstThinned] = [0, 0, BINS];
    for (let bin = 0; bin < BINS; bin++) {
      if (bin === 1 || bin === lastTiedBin + 1) rank = 0;
      if (this.counts[bin] === 0) continue;
      const count = (this.counts[bin] * rows) / this.offered;
      rank += count;
      const ratio = (bin === 0 ? crossedQuota + quota : quota) / rank;
      const chance = bin === 0 ? ratio : Math.max(ratio * ratio * ratio * ratio, FAR_SHARE * ratio);
      odds[bin] = Math.ceil(Math.min(chance, 1) * ALWAYS);
      expected += (count * odds[bin]) / ALWAYS;
      if (odds[bin] < ALWAYS) firstThinned = Math.min(firstThinned, bin);
    }
    if (firstThinned < BINS)
      this.radius = Math.min(this.radius, Math.min(kernel.floorOf(firstThinned), 1e38) * (1 - 1e-6));
    return expected;
  }

  private keep(rows: Rows): void {
    const { kernel, odds, picked, multiples } = toolsIn(rows.arena);
    const seed = mix(this.request.quota + this.offered);
    for (let first = 0; first < rows.count; first += picked.length) {
      const count = Math.min(picked.length, rows.count - first);
      const found = kernel.draw(first, count, rows.bins.at(first), odds.pointer, mix(seed + first), picked.pointer);
      const [chosen, bins, chances] = [picked.values, rows.bins.values, odds.values];
      for (let k = 0; k < found; k++) multiples[k] = ALWAYS / chances[bins[chosen[k]]];
      this.rows.append(rows, picked, multiples, found);
    }
  }
}
