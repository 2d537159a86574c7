/** How often each value occurs, by ascending value. */
export type Counts = readonly (readonly [value: number, count: number])[];

export function mergeCounts(counts: Counts): Counts {
  const merged = new Map<number, number>();
  for (const [value, count] of counts) merged.set(value, (merged.get(value) ?? 0) + count);
  return [...merged].sort(([a], [b]) => a - b);
}

/** From an array that has the count of each whole value in its place. */
export function countsIn(byValue: Int32Array): Counts {
  const counts: [number, number][] = [];
  for (let value = 0; value < byValue.length; value++) if (byValue[value] > 0) counts.push([value, byValue[value]]);
  return counts;
}

/** The least value that more than `level` of the counts are at or under. NaN where there are none. */
export function quantileOfCounts(counts: Counts, level: number): number {
  let left = level * counts.reduce((total, [, count]) => total + count, 0);
  for (const [value, count] of counts) {
    left -= count;
    if (left < 0) return value;
  }
  return Number.NaN;
}
