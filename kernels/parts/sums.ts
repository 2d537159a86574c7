// AssemblyScript, shared by the kernels. Doubles go in pairs, so a row of odd width is read one past its end.

export function across(pair: v128): f64 {
  return f64x2.extract_lane(pair, 0) + f64x2.extract_lane(pair, 1);
}

/** Adds to a sum kept as `high + low`, where `low` gathers what rounding takes from `high`. */
export function addTerm(term: f64, high: usize, low: usize): void {
  const before = load<f64>(high);
  const sum = before + term;
  const absorbed = sum - before;
  store<f64>(high, sum);
  store<f64>(low, load<f64>(low) + (before - (sum - absorbed) + (term - absorbed)));
}

/** The same for a multiple of a row. */
export function addRow(row: usize, line: usize, multiple: f64, high: usize, low: usize): void {
  const factor = f64x2.splat(multiple);
  for (let at: usize = 0; at < line; at += 16) {
    const term = f64x2.mul(factor, v128.load(row + at));
    const before = v128.load(high + at);
    const sum = f64x2.add(before, term);
    const absorbed = f64x2.sub(sum, before);
    const lost = f64x2.add(f64x2.sub(before, f64x2.sub(sum, absorbed)), f64x2.sub(term, absorbed));
    v128.store(high + at, sum);
    v128.store(low + at, f64x2.add(v128.load(low + at), lost));
  }
}
