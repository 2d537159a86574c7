// AssemblyScript: the part of a vertex that a factor adds. walk.ts has the conventions.
import { Doubles, doublesAt, Integers } from './arrays';
import { pointAt, turningPoint } from './breakpoints';
import { categoryOf, flip, indicatorOf, Rows, xOf } from './rows';
import { addScaled } from './sums';

/** Keys and members count as above, whatever rounding says. */
export function enter(rows: Rows, row: i32): void {
  if (load<u8>(rows.below + row)) flip(rows, row);
  store<u16>(rows.marks + (row << 1), 1);
  doublesAt(rows.other)[row] = 0;
}

/** For a row that the plane moves away from, upwards if `sign` is 1. */
export function leave(rows: Rows, row: i32, sign: f64): void {
  store<u16>(rows.marks + (row << 1), 0);
  if (sign > 0) flip(rows, row);
}

export function heightOf(rows: Rows, row: i32, perturbation: f64): f64 {
  return doublesAt(rows.y)[row] + perturbation * doublesAt(rows.jitter)[row];
}

/**
 * A vertex passes through at least one row of each category, and one of those is the category's key. Measured from
 * their keys, rows have nothing in the factor's columns, so the basis needs only the others, as in Dantzig and Van
 * Slyke's generalised upper bounding. shared/quantile/simplex.ts fills the fields in this order.
 */
@unmanaged
export class Keys {
  rows: Rows;
  /** Each category's key. */
  members: Integers;
  /** The rows, category by category. */
  order: Integers;
  /** Where each category starts in that list, and the end. */
  starts: Integers;

  /** Takes each category's row of least residual as its key. False if a category has no row. */
  choose(count: i32): bool {
    const rows = this.rows;
    const starts = this.starts;
    const categories = i32(rows.categories);
    const residuals = doublesAt(rows.other);
    for (let category = 0; category <= categories; category++) starts[category] = 0;
    for (let row = 0; row < count; row++) starts[i32(categoryOf(rows, row))] += 1;
    for (let category = 0; category < categories; category++) {
      if (starts[category + 1] === 0 && category + 1 < categories) return false;
      starts[category + 1] += starts[category];
      this.members[category] = -1;
    }
    if (starts[0] === 0) return false;
    // Each entry counts down from its category's end to its start.
    for (let row = count - 1; row >= 0; row--) {
      const category = i32(categoryOf(rows, row));
      const key = this.members[category];
      starts[category] -= 1;
      this.order[starts[category]] = row;
      if (key < 0 || abs(residuals[row]) < abs(residuals[key])) this.members[category] = row;
    }
    for (let category = 0; category < categories; category++) enter(rows, this.members[category]);
    return true;
  }

  @inline
  of(row: i32): i32 {
    return this.members[i32(categoryOf(this.rows, row))];
  }

  /** Sets a direction's entries for the categories, given the others, so that it is level at every key. */
  follow(direction: Doubles): void {
    const rows = this.rows;
    const categories = i32(rows.categories);
    for (let category = 0; category < categories; category++) {
      const x = doublesAt(xOf(rows, this.members[category]));
      let rise: f64 = 0;
      for (let j = 0; j < i32(rows.line >> 3); j++) rise += x[j] * direction[categories + j];
      direction[category] = -rise / indicatorOf(rows, category);
    }
  }

  /** Sets a plane's entries for the categories, given the others, so that it passes through every key. */
  complete(plane: Doubles, perturbation: f64): void {
    const rows = this.rows;
    this.follow(plane);
    for (let category = 0; category < i32(rows.categories); category++)
      plane[category] += heightOf(rows, this.members[category], perturbation) / indicatorOf(rows, category);
  }

  /** Turns a gradient's entries for x into those that hold when each category follows its key. */
  reduce(gradient: Doubles): void {
    const rows = this.rows;
    const categories = i32(rows.categories);
    for (let category = 0; category < categories; category++) {
      const slope = gradient[category] / indicatorOf(rows, category);
      addScaled(gradient.at(categories), -slope, xOf(rows, this.members[category]), rows.line);
    }
  }

  /** Moves one category up (`sign` 1) or down until the slope has gained `needed`. False if it never does. */
  move(category: i32, sign: f64, needed: f64, points: usize): bool {
    const rows = this.rows;
    const order = this.order;
    const residuals = doublesAt(rows.other);
    const key = this.members[category];
    const start = this.starts[category];
    const end = this.starts[category + 1];
    let found = 0;
    for (let k = start; k < end; k++) {
      const row = order[k];
      const point = pointAt(points, found);
      const step = sign * residuals[row];
      point.step = 0.5 * (step + abs(step));
      point.gain = doublesAt(rows.weight)[row];
      point.row = row;
      found += i32(i32(load<u8>(rows.below + row)) === i32(sign < 0)) & i32(row !== key);
    }
    const stop = turningPoint(points, found, needed);
    if (stop < 0) return false;
    const stride = sign * pointAt(points, stop).step;
    for (let k = start; k < end; k++) residuals[order[k]] -= stride;
    for (let k = 0; k < stop; k++) flip(rows, pointAt(points, k).row);
    this.members[category] = pointAt(points, stop).row;
    leave(rows, key, sign);
    enter(rows, this.members[category]);
    return true;
  }
}
