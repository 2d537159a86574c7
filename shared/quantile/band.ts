import type { Slab } from '../numeric/arena.ts';
import { type Kernel, WASM } from '../numeric/band.generated.ts';
import { mix } from '../numeric/hash.ts';
import { RowSum } from '../numeric/matrix.ts';
import { norm, offsetFromSegment, sum, VectorSum } from '../numeric/vectors.ts';
import { onceFor } from './once-for.ts';
import type { RowArrays, Rows } from './rows.ts';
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

/** The kernel draws this many rows at a time. */
const RUN = 64;
/** The place of `keptCount` among the fields of the kernel's `Bins`. */
const KEPT_COUNT = 7;

/** The memory of the kernel's `Bins`, which goes with the storage from one band to the next. */
const binsOf = onceFor(({ arena, columns }: Rows) => ({
  fields: arena.allocate(Uint32Array, KEPT_COUNT + 2),
  counts: arena.allocate(Int32Array, BINS),
  odds: arena.allocate(Int32Array, BINS),
  folded: new RowSum(arena, columns),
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
  readonly folded: RowSum;
  private readonly kernel: Kernel;
  private readonly bins: Slab<Uint32Array>;
  private offered = 0;
  private counted = 0;
  /** The odds stand until this many rows are kept. */
  private reviseAt = 0;

  /** Takes over `storage` for its rows. */
  constructor(request: BandRequest, storage: Rows) {
    this.request = request;
    this.rows = storage;
    this.kernel = storage.arena.kernel(WASM);
    const { fields, counts, odds, folded } = binsOf(storage);
    const { plane, otherPlane } = storage;
    const to = request.to === request.from ? plane : otherPlane;
    this.bins = fields;
    this.folded = folded.clear();
    fields.values.set([counts, odds, plane, to, folded.high, folded.low, storage].map(({ pointer }) => pointer));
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
    this.offered += rows.count;
  }

  toPiece(): BandPiece {
    return { radius: this.radius, folded: this.folded.value(), rows: this.rows.toArrays() };
  }

  /** Makes this the union of bands of other rows, round the same segment. */
  join(pieces: readonly BandPiece[]): void {
    const folded = new VectorSum(this.rows.columns);
    this.rows.reserve(sum(pieces.map(({ rows }) => rows[1].length)));
    for (const piece of pieces) {
      this.radius = Math.min(this.radius, piece.radius);
      folded.add(piece.folded);
      this.rows.appendArrays(piece.rows);
    }
    this.folded.high.values.set(folded.value());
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
    this.counted += this.kernel.countBins(rows.pointer, rows.count, stride, this.bins.pointer, perturbation);
  }

  /** Sets each bin's chance of being kept, and makes room for the rows that this should keep. */
  private setOdds(): void {
    const { kernel } = this;
    const { from, perturbation, quota, crossedQuota, rows } = this.request;
    const multiple = rows / this.counted;
    const kept = kernel.setOdds(
      this.bins.pointer,
      quota / multiple,
      crossedQuota / multiple,
      4 * perturbation * (1 + norm(from)),
    );
    // Early in a sorted input the expectation can be far too high.
    this.rows.reserve(Math.min(1.1 * kept * multiple, 3 * (quota + crossedQuota), rows) + RUN);
    this.reviseAt = this.rows.count + quota / 16;
    this.radius = Math.min(this.radius, kernel.radiusOf(this.bins.pointer));
  }

  private keep(rows: Rows): void {
    const { bins, rows: kept } = this;
    const { quota, perturbation } = this.request;
    const seed = mix(quota + this.offered);
    bins.values[KEPT_COUNT] = kept.count;
    for (let next = 0; next < rows.count;) {
      kept.reserve(kept.count + RUN);
      next = this.kernel.draw(rows.pointer, next, rows.count, bins.pointer, perturbation, seed, kept.y.length);
      kept.count = bins.values[KEPT_COUNT];
    }
  }
}
