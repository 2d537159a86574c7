import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { seededRandom } from '../../shared/numeric/random.ts';
import { NeighbourIndex } from '../../shared/synthetic/neighbours/neighbour-index.ts';

test('the index finds what comparing all pairs does, with ties and for any size', async () => {
  const sizes = [fc.integer({ min: 3, max: 900 }), fc.integer({ min: 1, max: 20 })];
  const property = fc.property(...sizes, fc.boolean(), (rows, width, isTied) => {
    const random = seededRandom(rows);
    const draw = (count) =>
      Float32Array.from({ length: count * width }, () => (isTied ? random.below(3) : random.normal()));
    const [points, queries] = [draw(rows), draw(140)];
    const index = new NeighbourIndex(points, width);
    const found = index.nearest(queries, 3);
    let worst = 0;
    for (let q = 0; q < 140; q++) {
      const all = new Float64Array(rows).map((_, row) => {
        let squares = 0;
        for (let j = 0; j < width; j++) squares += (points[row * width + j] - queries[q * width + j]) ** 2;
        return Math.sqrt(squares);
      });
      const sorted = all.toSorted();
      for (let k = 0; k < 3; k++) {
        const at = 3 * q + k;
        worst = Math.max(worst, Math.abs(found.distances[at] - sorted[k]), Math.abs(all[found.rows[at]] - sorted[k]));
      }
      expect(new Set(found.rows.subarray(3 * q, 3 * q + 3)).size).toBe(3);
    }
    expect(worst).toBeLessThan(1e-5);
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});
