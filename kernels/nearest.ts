// AssemblyScript: the search of the k-d tree that shared/numeric/neighbour-index.ts builds.
//
// Node i has children 2i and 2i + 1, and a box: its lowest coordinates, then its highest. A leaf holds 32 points,
// coordinate by coordinate, so that one instruction works on four points. Distances are squared.

const LEAF = 32;

let boxes: usize = 0;
let points: usize = 0;
let query: usize = 0;
let distances: usize = 0;
let slots: usize = 0;
let width = 0;
let leaves = 0;

let wanted = 0;
let bound: f32 = 0;
let enough: f32 = 0;

export function attach(
  boxesAt: usize,
  pointsAt: usize,
  queryAt: usize,
  distancesAt: usize,
  slotsAt: usize,
  coordinates: i32,
  leafCount: i32,
): void {
  boxes = boxesAt;
  points = pointsAt;
  query = queryAt;
  distances = distancesAt;
  slots = slotsAt;
  width = coordinates;
  leaves = leafCount;
}

/** Sets the query to a point times a matrix of `length` rows. */
export function rotate(point: usize, rotation: usize, length: i32): void {
  for (let at: usize = 0; at < usize(width * 4); at += 16) {
    let sum = f32x4.splat(0);
    for (let j = 0; j < length; j++) {
      sum = f32x4.add(sum, f32x4.mul(v128.load32_splat(point + j * 4), v128.load(rotation + j * width * 4 + at)));
    }
    v128.store(query + at, sum);
  }
}

/** Lists the `count` nearest points under `limit`, nearest first. Stops once the last is under `satisfied`. */
export function search(count: i32, limit: f32, satisfied: f32): void {
  wanted = count;
  bound = limit;
  enough = satisfied;
  for (let i = 0; i < count; i++) store<f32>(distances + i * 4, limit);
  visit(1);
}

function visit(node: i32): void {
  if (node >= leaves) {
    scan(node - leaves);
    return;
  }
  const left = distanceToBox(2 * node);
  const right = distanceToBox(2 * node + 1);
  const nearer = 2 * node + i32(right < left);
  if (min(left, right) < bound) visit(nearer);
  if (max(left, right) < bound && bound >= enough) visit(nearer ^ 1);
}

function distanceToBox(node: i32): f32 {
  const low = boxes + node * width * 8;
  const high = low + width * 4;
  let sum = f32x4.splat(0);
  for (let at: usize = 0; at < usize(width * 4); at += 16) {
    const target = v128.load(query + at);
    const gap = f32x4.sub(target, f32x4.pmin(f32x4.pmax(target, v128.load(low + at)), v128.load(high + at)));
    sum = f32x4.add(sum, f32x4.mul(gap, gap));
  }
  return (
    f32x4.extract_lane(sum, 0) + f32x4.extract_lane(sum, 1) + f32x4.extract_lane(sum, 2) + f32x4.extract_lane(sum, 3)
  );
}

function addSquare(sum: v128, a: v128, b: v128): v128 {
  const gap = f32x4.sub(a, b);
  return f32x4.add(sum, f32x4.mul(gap, gap));
}

function scan(leaf: i32): void {
  const limit = f32x4.splat(bound);
  let s0 = f32x4.splat(0);
  let s1 = s0;
  let s2 = s0;
  let s3 = s0;
  let s4 = s0;
  let s5 = s0;
  let s6 = s0;
  let s7 = s0;
  let at = points + leaf * width * LEAF * 4;
  const end = query + width * 4;
  for (let from = query; from < end; ) {
    for (const stop = from + 32; from < stop; from += 4, at += LEAF * 4) {
      const target = v128.load32_splat(from);
      s0 = addSquare(s0, v128.load(at), target);
      s1 = addSquare(s1, v128.load(at, 16), target);
      s2 = addSquare(s2, v128.load(at, 32), target);
      s3 = addSquare(s3, v128.load(at, 48), target);
      s4 = addSquare(s4, v128.load(at, 64), target);
      s5 = addSquare(s5, v128.load(at, 80), target);
      s6 = addSquare(s6, v128.load(at, 96), target);
      s7 = addSquare(s7, v128.load(at, 112), target);
    }
    // The first coordinates vary most, so they usually rule the whole leaf out.
    const firstHalf = f32x4.pmin(f32x4.pmin(s0, s1), f32x4.pmin(s2, s3));
    const secondHalf = f32x4.pmin(f32x4.pmin(s4, s5), f32x4.pmin(s6, s7));
    if (!v128.any_true(f32x4.lt(f32x4.pmin(firstHalf, secondHalf), limit))) return;
  }
  const slot = leaf * LEAF;
  offerFour(s0, slot);
  offerFour(s1, slot + 4);
  offerFour(s2, slot + 8);
  offerFour(s3, slot + 12);
  offerFour(s4, slot + 16);
  offerFour(s5, slot + 20);
  offerFour(s6, slot + 24);
  offerFour(s7, slot + 28);
}

function offerFour(four: v128, slot: i32): void {
  if (!v128.any_true(f32x4.lt(four, f32x4.splat(bound)))) return;
  offer(f32x4.extract_lane(four, 0), slot);
  offer(f32x4.extract_lane(four, 1), slot + 1);
  offer(f32x4.extract_lane(four, 2), slot + 2);
  offer(f32x4.extract_lane(four, 3), slot + 3);
}

function offer(distance: f32, slot: i32): void {
  if (distance >= bound) return;
  let at = usize((wanted - 1) * 4);
  for (; at > 0 && load<f32>(distances + at - 4) > distance; at -= 4) {
    store<f32>(distances + at, load<f32>(distances + at - 4));
    store<i32>(slots + at, load<i32>(slots + at - 4));
  }
  store<f32>(distances + at, distance);
  store<i32>(slots + at, slot);
  bound = load<f32>(distances + (wanted - 1) * 4);
}
