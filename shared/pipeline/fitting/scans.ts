import pMap from 'p-map';
import type { BandPiece } from '../../quantile/band.ts';
import { pack, unpack } from '../../table/packed.ts';
import { CONCURRENT_READS, type ModelSpace } from '../workspace/workspace.ts';

/** What one scan's rows gave one level. */
export interface LevelScan {
  /** `sum w x`. */
  readonly total: Float64Array;
  readonly band?: BandPiece;
  readonly isContradicted: boolean;
  /** A `LevelSummer`'s totals. */
  readonly sums?: Float64Array;
  /** The totals of `sum w x x'`, which go to the first anchor in the first round. */
  readonly gram?: Float64Array;
}

interface Place {
  readonly round: number;
  readonly percentile: number;
}

const NONE = new Float64Array(0);
const partOf = ({ round, percentile }: Place, shard: number): string => `${round}-${percentile}-${shard}`;

export function writeScan(
  space: ModelSpace,
  place: Place & { readonly shard: number },
  { total, band, isContradicted, sums = NONE, gram = NONE }: LevelScan,
): Promise<void> {
  // The radius can be infinite, which JSON cannot hold.
  const ofBand = band ? [Float64Array.of(band.radius), band.folded, ...band.rows] : [];
  return space.write('scan', partOf(place, place.shard), pack(isContradicted, [total, sums, gram, ...ofBand]));
}

function unpackScan(bytes: Uint8Array): LevelScan {
  const { header: isContradicted, arrays } = unpack<boolean>(bytes);
  const [total, sums, gram, radius, folded, ...rows] = arrays as Float64Array[];
  const band = radius && { radius: radius[0], folded, rows };
  return {
    total,
    band,
    isContradicted,
    sums: sums.length > 0 ? sums : undefined,
    gram: gram.length > 0 ? gram : undefined,
  };
}

/** One from each of the round's scans, in order. */
export function readScans(space: ModelSpace, place: Place, shards: number): Promise<LevelScan[]> {
  const read = async (shard: number): Promise<LevelScan> => unpackScan(await space.read('scan', partOf(place, shard)));
  return pMap(Array(shards).keys(), read, { concurrency: CONCURRENT_READS });
}
