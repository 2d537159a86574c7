import type { Cells } from '../../model/encoding/cells.ts';
import type { NumberReference } from '../../model/stored-evidence.ts';
import { countUpTo, quantileOfSorted } from '../../numeric/order-statistics.ts';

const STEPS = 40;

export function referenceOf(cells: Cells): NumberReference | null {
  if (cells.kind === 'label') return null;
  const all = cells.values.slice().sort();
  const sorted = all.filter((value) => value !== 0);
  const edges = new Set<number>();
  for (let step = 1; step < STEPS && sorted.length > 0; step++) {
    const value = sorted[Math.floor((step / STEPS) * sorted.length)];
    const next = sorted[countUpTo(sorted, value)] ?? value + Math.abs(value) / 10;
    edges.add((value + next) / 2);
  }
  if (sorted.length > 0 && countUpTo(sorted, sorted[0]) > sorted.length / STEPS)
    edges.add(sorted[0] - Math.abs(sorted[0]) / 20);
  const ascending = [...edges].sort((a, b) => a - b);
  const exact = [0.05, 0.25, 0.5, 0.75, 0.95].map((level) => quantileOfSorted(all, level));
  const unit = 10 ** (Math.floor(Math.log10(exact[4] - exact[0] || Math.abs(exact[2]) || 1)) - 3);
  return {
    percentiles: exact.map((value) => Number((Math.round(value / unit) * unit).toPrecision(15))),
    zeroShare: 1 - sorted.length / all.length,
    edges: ascending,
    shares: ascending.map((edge) => countUpTo(sorted, edge) / sorted.length),
  };
}
