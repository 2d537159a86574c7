import type { Rejection } from '../model/encoding/acceptance.ts';

export interface RejectionCount {
  readonly column: string;
  readonly reason: string;
  readonly rows: number;
}

/** Adds up counts, or single rejections, by column and reason. Commonest first. */
export function countRejections(items: readonly (Rejection | RejectionCount)[]): RejectionCount[] {
  const counts = new Map<string, RejectionCount>();
  for (const item of items) {
    const { column, reason } = item;
    const key = `${reason}\n${column}`;
    counts.set(key, { column, reason, rows: (counts.get(key)?.rows ?? 0) + ('rows' in item ? item.rows : 1) });
  }
  return [...counts]
    .sort(([keyA, a], [keyB, b]) => b.rows - a.rows || (keyA < keyB ? -1 : 1))
    .map(([, count]) => count);
}
