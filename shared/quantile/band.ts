import { mix } from '../numeric/hash.ts';
import { norm, project, VectorSum } from '../numeric/vectors.ts';
import { CHUNK, type Rows } from './rows.ts';
import { STATS } from './simplex.ts';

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

// A distance's bin is the top of its single-precision form: four bins to each doubling.
const BIN_SHIFT = 21;
const BINS = 1024;
const ALWAYS = 2 ** 24;
/** The far rows are sampled at this share of the quota for each factor of e in their rank. */
const FAR_SHARE = 1 / +(process.env.FAR ?? 16);

const asFloat = new Float32Array(CHUNK);
const asBits = new Int32Array(asFloat.buffer);
const atFrom = new Float64Array(CHUNK);
const atTo = new Float64Array(CHUNK);
const picked = new Int32Array(CHUNK);
const multiples = new Float64Array(CHUNK);
const odds = new Int32Array(BINS);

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
  private draw: number;

  /** Takes over `storage` for its rows. */
  constructor(request: BandRequest, storage: Rows) {
    this.request = request;
    this.rows = storage;
    storage.clear();
    this.folded = new VectorSum(request.from.length);
    this.draw = mix(request.quota + request.rows);
  }

  offer(rows: Rows): void {
    STATS.passes++;
    STATS.passRows += rows.count;
    const { bins } = rows;
    for (let first = 0; first < rows.count; first += CHUNK) this.locate(rows, first, bins);
    this.folded.add(rows.crossed.value());
    this.offered += rows.count;
    const expected = this.setOdds();
    this.rows.reserve(Math.min(Math.ceil(expected + 4 * Math.sqrt(expected)), this.request.rows));
    for (let first = 0; first < rows.count; first += CHUNK) this.keep(rows, first, bins);
  }

  /** Finds the side and the distance of each row in a chunk. */
  private locate(rows: Rows, first: number, bins: Uint16Array): void {
    const { from, to, perturbation } = this.request;
    const { y, jitter, inverseNorm, below } = rows;
    const { counts } = this;
    const count = Math.min(CHUNK, rows.count - first);
    project(rows.x, first, count, from, atFrom);
    for (let k = 0, i = first; k < count; k++, i++) {
      const residual = y[i] + perturbation * jitter[i] - atFrom[k];
      if (+(residual < 0) !== below[i]) rows.flip(i);
      atFrom[k] = residual;
      asFloat[k] = Math.abs(residual) * inverseNorm[i];
    }
    if (to !== from) {
      project(rows.x, first, count, to, atTo);
      for (let k = 0, i = first; k < count; k++, i++) {
        const residual = y[i] + perturbation * jitter[i] - atTo[k];
        // The nearer end's residual where the two agree in sign and otherwise 0, without a branch.
        const nearest = Math.abs(residual + atFrom[k]) - Math.abs(residual - atFrom[k]);
        asFloat[k] = 0.25 * (nearest + Math.abs(nearest)) * inverseNorm[i];
      }
    }
    for (let k = 0; k < count; k++) {
      const bin = asBits[k] >> BIN_SHIFT;
      bins[first + k] = bin;
      counts[bin]++;
    }
  }

  /** Sets each bin's chance of being kept from its rank, and returns how many rows that should keep in all. */
  private setOdds(): number {
    const { from, perturbation, quota, crossedQuota, rows } = this.request;
    // Rows that tie with the plane have a quota of their own, or they would crowd out all others.
    asFloat[0] = 4 * perturbation * (1 + norm(from));
    const lastTiedBin = asBits[0] >> BIN_SHIFT;
    let [rank, expected] = [0, 0];
    for (let bin = 0; bin < BINS; bin++) {
      const count = (this.counts[bin] * rows) / this.offered;
      if (bin === 1 || bin === lastTiedBin + 1) rank = 0;
      if (count === 0) continue;
      rank += count;
      const ratio = (bin === 0 ? crossedQuota + quota : quota) / rank;
      const chance = bin === 0 ? ratio : Math.max(ratio ** 4, FAR_SHARE * ratio);
      odds[bin] = Math.ceil(Math.min(chance, 1) * ALWAYS);
      expected += (count * odds[bin]) / ALWAYS;
      asBits[0] = bin << BIN_SHIFT;
      if (odds[bin] < ALWAYS) this.radius = Math.min(this.radius, asFloat[0] * (1 - 1e-6));
    }
    return expected;
  }

  private keep(rows: Rows, first: number, bins: Uint16Array): void {
    const end = Math.min(first + CHUNK, rows.count);
    let draw = this.draw | 0;
    let count = 0;
    for (let i = first; i < end; i++) {
      draw = (Math.imul(draw, 1664525) + 1013904223) | 0;
      picked[count] = i;
      count += +(draw >>> 8 < odds[bins[i]]);
    }
    for (let k = 0; k < count; k++) multiples[k] = ALWAYS / odds[bins[picked[k]]];
    this.rows.append(rows, picked, multiples, count);
    STATS.copied += count;
    this.draw = draw;
  }
}
