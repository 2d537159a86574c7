// AssemblyScript: the search of the k-d tree that shared/synthetic/neighbours/neighbour-index.ts builds.
//
// Node i has children 2i and 2i + 1, and a box: its lowest coordinates, then its highest. A leaf holds 32 points,
// coordinate by coordinate, so that one instruction works on four points. Distances are squared. Queries go down the
// tree together, since fetching a leaf from memory takes several times as long as scanning it.

const LEAF = 32;

let boxes: usize = 0;
let points: usize = 0;
let queries: usize = 0;
let distances: usize = 0;
let slots: usize = 0;
let homes: usize = 0;
let lists: usize = 0;
let width = 0;
let leaves = 0;

let wanted = 0;

export function attach(
  boxesAt: usize,
  pointsAt: usize,
  queriesAt: usize,
  distancesAt: usize,
  slotsAt: usize,
  homesAt: usize,
  listsAt: usize,
  coordinates: i32,
  leafCount: i32,
): void {
  boxes = boxesAt;
  points = pointsAt;
  queries = queriesAt;
  distances = distancesAt;
  slots = slotsAt;
  homes = homesAt;
  lists = listsAt;
  width = coordinates;
  leaves = leafCount;
}

/** Sets `count` queries to row-major points of `length` coordinates times a matrix. */
export function rotate(given: usize, count: i32, length: i32, rotation: usize): void {
  for (let q = 0; q < count; q++) {
    for (let k = 0; k < width; k += 4) {
      let sum = f32x4.splat(0);
      for (let j = 0; j < length; j++) {
        const factor = v128.load32_splat(given + (q * length + j) * 4);
        sum = f32x4.add(sum, f32x4.mul(factor, v128.load(rotation + (j * width + k) * 4)));
      }
      v128.store(queries + (q * width + k) * 4, sum);
    }
  }
}

/** Lists each query's nearest points, nearest first. */
export function search(count: i32, neighbours: i32): void {
  wanted = neighbours;
  for (let i = 0; i < count * neighbours; i++) store<f32>(distances + i * 4, Infinity);
  for (let q = 0; q < count; q++) {
    // The query's own leaf comes first, as it gives a tight bound.
    let home = 1;
    while (home < leaves) home = nearerChild(home, q);
    scan(home - leaves, q);
    store<i32>(homes + q * 4, home);
    store<i32>(lists + q * 4, q);
  }
  visit(1, lists, lists + count * 4);
}

/** Searches below a node for the queries listed from `start` to `end`. Those that it may help are listed after them. */
function visit(node: i32, start: usize, end: usize): void {
  let next = end;
  for (let at = start; at < end; at += 4) {
    const q = load<i32>(at);
    if (load<i32>(homes + q * 4) === node || distanceToBox(node, q) >= boundOf(q)) continue;
    store<i32>(next, q);
    next += 4;
  }
  if (next === end) return;
  if (node >= leaves) {
    for (let at = end; at < next; at += 4) scan(node - leaves, load<i32>(at));
    return;
  }
  const first = nearerChild(node, load<i32>(end + ((next - end) >> 3) * 4));
  visit(first, end, next);
  visit(first ^ 1, end, next);
}

function boundOf(q: i32): f32 {
  return load<f32>(distances + ((q + 1) * wanted - 1) * 4);
}

function nearerChild(node: i32, q: i32): i32 {
  return 2 * node + i32(distanceToBox(2 * node + 1, q) < distanceToBox(2 * node, q));
}

function distanceToBox(node: i32, q: i32): f32 {
  const query = queries + q * width * 4;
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

function scan(leaf: i32, q: i32): void {
  const query = queries + q * width * 4;
  const limit = f32x4.splat(boundOf(q));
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
  for (let from = query; from < end;) {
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
  offerFour(q, s0, slot);
  offerFour(q, s1, slot + 4);
  offerFour(q, s2, slot + 8);
  offerFour(q, s3, slot + 12);
  offerFour(q, s4, slot + 16);
  offerFour(q, s5, slot + 20);
  offerFour(q, s6, slot + 24);
  offerFour(q, s7, slot + 28);
}

function offerFour(q: i32, four: v128, slot: i32): void {
  if (!v128.any_true(f32x4.lt(four, f32x4.splat(boundOf(q))))) return;
  offer(q, f32x4.extract_lane(four, 0), slot);
  offer(q, f32x4.extract_lane(four, 1), slot + 1);
  offer(q, f32x4.extract_lane(four, 2), slot + 2);
  offer(q, f32x4.extract_lane(four, 3), slot + 3);
}

function offer(q: i32, distance: f32, slot: i32): void {
  if (distance >= boundOf(q)) return;
  const first = usize(q * wanted * 4);
  let at = first + (wanted - 1) * 4;
  for (; at > first && load<f32>(distances + at - 4) > distance; at -= 4) {
    store<f32>(distances + at, load<f32>(distances + at - 4));
    store<i32>(slots + at, load<i32>(slots + at - 4));
  }
  store<f32>(distances + at, distance);
  store<i32>(slots + at, slot);
}
