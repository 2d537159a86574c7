import type { Arena, Pointer } from '../numeric/arena.ts';
import { WASM } from '../numeric/band.generated.ts';
import { mix } from '../numeric/hash.ts';
import { norm, offsetFromSegment, VectorSum } from '../numeric/vectors.ts';
import { onceFor } from './once-for.ts';
import { CHUNK, type RowArrays, type Rows } from './rows.ts';
import type { Plane } from './solution.ts';

export interface BandRequest {
  /** The band lies round the planes on the segment between these two, which are often the same. */
  readonly from: Plane;
  readonly to: Plane;
  readonly perturbation: number;
  /** How many of the nearest rows to keep, beside those that the segment crosses. */
  readonly quota: number;
  /** How many crossed rows to keep before they are sampled too. */
  readonly crossedQuota: number;
  /** The number of rows that will be offered. */
  readonly rows: number;
}

/** A band of some of the rows, as arrays that can be stored. */
export interface BandPiece {
  readonly radius: number;
  readonly folded: Float64Array;
  readonly rows: RowArrays;
}

const BINS = 1024;

/** The bins are counted on enough rows to put about this many within the quota. */
const COUNTED_IN_QUOTA = 100;

const toolsIn = onceFor((arena: Arena) => ({
  kernel: arena.kernel(WASM),
  picked: arena.allocate(Int32Array, CHUNK),
  multiples: arena.floats(CHUNK),
}));

/** The kernel's `Bins`, which go with the storage from one band to the next. */
const binsOf = onceFor(({ arena }: Rows) => ({
  fields: arena.allocate(Uint32Array, 4),
  counts: arena.allocate(Int32Array, BINS),
  odds: arena.allocate(Int32Array, BINS),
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
  private readonly bins: Pointer;
  private offered = 0;
  private counted = 0;
  /** The odds stand until this many rows are kept. */
  private reviseAt = 0;

  /** Takes over `storage` for its rows. */
  constructor(request: BandRequest, storage: Rows) {
    this.request = request;
    this.rows = storage;
    this.folded = new VectorSum(storage.columns);
    const { fields, counts, odds } = binsOf(storage);
    const { plane, otherPlane } = storage;
    this.bins = fields.pointer;
    fields.values.set([
      counts.pointer,
      odds.pointer,
      plane.pointer,
      (request.to === request.from ? plane : otherPlane).pointer,
    ]);
    counts.values.fill(0);
    plane.values.set(request.from);
    otherPlane.values.set(request.to);
    storage.clear();
  }

  /** The rows must be in the same arena as the storage. */
  offer(rows: Rows): void {
    this.count(rows);
    if (this.rows.count >= this.reviseAt) this.setOdds();
    this.keep(rows);
    this.folded.add(rows.crossed.value());
    this.offered += rows.count;
  }

  toPiece(): BandPiece {
    return { radius: this.radius, folded: this.folded.value(), rows: this.rows.toArrays() };
  }

  /** Takes in a band of other rows, round the same segment. */
  absorb({ radius, folded, rows }: BandPiece): void {
    this.radius = Math.min(this.radius, radius);
    this.folded.add(folded);
    this.rows.appendArrays(rows);
  }

  /** A plane nearer than `radius` leaves every folded row on its side. */
  distanceOf(plane: Plane): number {
    const offset = offsetFromSegment(plane, this.request.from, this.request.to);
    // A row has only one of a factor's columns, so only the largest move among those counts.
    const categories = this.rows.indicators.length;
    return Math.hypot(norm(offset.subarray(categories)), Math.max(0, ...offset.subarray(0, categories).map(Math.abs)));
  }

  /** The counts only steer which rows are kept: the radius follows from the odds, whatever they are. */
  private count(rows: Rows): void {
    const { quota, rows: all, perturbation } = this.request;
    // The first rows are counted more closely, as the odds rest on them alone.
    const stride = Math.min((quota * Math.sqrt((this.offered + rows.count) / all)) / COUNTED_IN_QUOTA, 63) | 1;
    this.counted += toolsIn(rows.arena).kernel.countBins(rows.pointer, rows.count, stride, this.bins, perturbation);
  }

  /** Sets each bin's chance of being kept, and makes room for the rows that this should keep. */
  private setOdds(): void {
    const { kernel } = toolsIn(this.rows.arena);
    const { from, perturbation, quota, crossedQuota, rows } = this.request;
    const multiple = rows / this.counted;
    const kept = kernel.setOdds(
      this.bins,
      quota / multiple,
      crossedQuota / multiple,
      4 * perturbation * (1 + norm(from)),
    );
    // Early in a sorted input the expectation can be far too high.
    this.rows.reserve(Math.min(1.1 * kept * multiple + 64, 3 * (quota + crossedQuota), rows));
    this.reviseAt = this.rows.count + quota / 16;
    this.radius = Math.min(this.radius, kernel.radiusOf(this.bins));
  }

  /** Rows are copied a chunk at a time, while they are still in the processor's cache. */
  private keep(rows: Rows): void {
    const { kernel, picked, multiples } = toolsIn(rows.arena);
    const { quota, perturbation } = this.request;
    for (let first = 0; first < rows.count; first += CHUNK) {
      const count = Math.min(CHUNK, rows.count - first);
      const seed = mix(quota + this.offered + first);
      const found = kernel.draw(
        rows.pointer,
        first,
        count,
        this.bins,
        perturbation,
        seed,
        picked.pointer,
        multiples.pointer,
      );
      this.rows.append(rows, picked, multiples, found);
    }
  }
}
