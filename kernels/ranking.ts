// AssemblyScript: the scoring rule. Pointers are byte offsets; shared/model/scoring/quantile-ranker.ts lays the arrays out.

const LEVELS = 99;
const LINE: usize = LEVELS * 8;

/** Sorts a row's quantiles, which are nearly in order, and returns the most by which any two were out of it. */
function sort(quantiles: usize): f64 {
  const end = quantiles + LINE;
  let disorder = f64x2.splat(0);
  for (let at = quantiles; at + 16 < end; at += 16)
    disorder = v128.or(disorder, f64x2.gt(v128.load(at), v128.load(at, 8)));
  if (!v128.any_true(disorder)) return 0;
  let crossing: f64 = 0;
  let highest = load<f64>(quantiles);
  for (let next = quantiles + 8; next < end; next += 8) {
    const value = load<f64>(next);
    if (value >= highest) {
      highest = value;
      continue;
    }
    if (highest - value > crossing) crossing = highest - value;
    let at = next;
    for (; at > quantiles && load<f64>(at - 8) > value; at -= 8) store<f64>(at, load<f64>(at - 8));
    store<f64>(at, value);
  }
  return crossing;
}

/** How many of the sorted quantiles are at most `limit`. A binary search, without branches. */
function countUpTo(sorted: usize, limit: f64): i32 {
  let count = i32(load<f64>(sorted, 35 * 8) <= limit) * 36;
  for (let step = 32; step > 0; step >>= 1)
    count += step & -i32(load<f64>(sorted + ((count + step - 1) << 3)) <= limit);
  return count;
}

/** The paper's equation 5: the smallest level with the least distance, unsorted. */
function nearestLevel(quantiles: usize, y: f64): i32 {
  let nearest = 0;
  for (let k = 1; k < LEVELS; k++)
    if (abs(y - load<f64>(quantiles + k * 8)) < abs(y - load<f64>(quantiles + nearest * 8))) nearest = k;
  return nearest + 1;
}

function midrank(sorted: usize, y: f64, tolerance: f64, below: i32, upTo: i32): i32 {
  if (upTo > below) return (below + 1 + upTo) >> 1;
  if (below === 0 || below === LEVELS) return max(below, 1);
  const above = sorted + below * 8;
  return below + i32(y - load<f64>(above - 8) > load<f64>(above) - y + tolerance);
}

/**
 * Sorts each row's 99 quantiles in place, raises them to its bound, and writes three integers for it: its score, and how many quantiles are
 * under its response, and under or tied with it. Returns the number of rows whose quantiles crossed.
 */
export function rank(
  quantiles: usize,
  rows: i32,
  responses: usize,
  bounds: usize,
  tolerance: f64,
  isPaperRule: bool,
  out: usize,
): i32 {
  let crossed = 0;
  for (let row = 0; row < rows; row++) {
    const own = quantiles + row * LINE;
    const y = load<f64>(responses + row * 8);
    const nearest = isPaperRule ? nearestLevel(own, y) : 0;
    crossed += i32(sort(own) > tolerance);
    const bound = load<f64>(bounds + row * 8);
    for (let at = own; at < own + LINE && load<f64>(at) < bound; at += 8) store<f64>(at, bound);
    const upTo = countUpTo(own, y + tolerance);
    let below = upTo;
    while (below > 0 && load<f64>(own + (below - 1) * 8) >= y - tolerance) below--;
    store<i32>(out + row * 12, isPaperRule ? nearest : midrank(own, y, tolerance, below, upTo));
    store<i32>(out + row * 12, below, 4);
    store<i32>(out + row * 12, upTo, 8);
  }
  return crossed;
}

/** At each level, adds the rows' weighted `quantile - response` to `gaps`, and its size to `distances`. Both are 100 long. */
export function tally(sorted: usize, rows: i32, responses: usize, weights: usize, gaps: usize, distances: usize): void {
  for (let level: usize = 0; level < LINE; level += 32) {
    let lowGaps = v128.load(gaps + level);
    let highGaps = v128.load(gaps + level, 16);
    let lowDistances = v128.load(distances + level);
    let highDistances = v128.load(distances + level, 16);
    for (let row = 0, at = sorted + level; row < rows; row++, at += LINE) {
      const y = v128.load64_splat(responses + row * 8);
      const weight = v128.load64_splat(weights + row * 8);
      const low = f64x2.mul(weight, f64x2.sub(v128.load(at), y));
      const high = f64x2.mul(weight, f64x2.sub(v128.load(at, 16), y));
      lowGaps = f64x2.add(lowGaps, low);
      highGaps = f64x2.add(highGaps, high);
      lowDistances = f64x2.add(lowDistances, f64x2.abs(low));
      highDistances = f64x2.add(highDistances, f64x2.abs(high));
    }
    v128.store(gaps + level, lowGaps);
    v128.store(gaps + level, highGaps, 16);
    v128.store(distances + level, lowDistances);
    v128.store(distances + level, highDistances, 16);
  }
}
