import { expect, it } from 'vitest';
import { designOf } from '../../bench/designs.ts';
import { evenAnchors } from '../../shared/config/anchor-choice.ts';
import { PERCENTILES } from '../../shared/config/levels.ts';
import { Audit } from '../../shared/model/anchors/audit.ts';
import { ecdfAnchors } from '../../shared/model/anchors/ecdf-anchors.ts';
import { interpolate, LINEAR } from '../../shared/model/anchors/interpolation.ts';
import { dot } from '../../shared/numeric/vectors.ts';
import { frameOf } from '../../shared/quantile/frame.ts';

it("spaces anchors as the paper does, and keeps every count's distinct", () => {
  expect(evenAnchors(6)).toEqual([1, 20, 40, 60, 80, 99]);
  expect(evenAnchors(13)).toEqual([1, 8, 17, 25, 33, 42, 50, 58, 67, 75, 83, 92, 99]);
  for (const count of PERCENTILES.slice(1)) expect(new Set(evenAnchors(count)).size).toBe(count);
});

it('puts ecdf anchors at the bend of the quantile function, and spreads them where it is straight', () => {
  expect(
    ecdfAnchors(
      PERCENTILES.map((k) => Math.max(k, 5 * k - 320)),
      3,
    ),
  ).toEqual([1, 80, 99]);
  expect(
    ecdfAnchors(
      PERCENTILES.map((k) => 0.1 * k),
      3,
    ),
  ).toEqual([1, 50, 99]);
});

it('interpolates linearly in the given scale, and in the normal quantile where that is flat', () => {
  const planes = (scale) =>
    interpolate([1, 50, 99], (percentile) => [percentile === 99 ? 1 : 0], scale).map(([value]) => value);
  expect(planes(LINEAR)[74]).toBeCloseTo(25 / 49, 12);
  expect(planes(PERCENTILES.map((k) => k * k))[74]).toBeCloseTo((75 ** 2 - 50 ** 2) / (99 ** 2 - 50 ** 2), 12);
  expect(planes(PERCENTILES.map(() => 0))[74]).toBeCloseTo(0.6744897502 / 2.326347874, 8);
});

it.each(['smooth', 'discrete', 'mostly zeros'])(
  'places a third anchor where trying every level does, on %s data',
  (kind) => {
    const design = designOf(kind, 400, 3, 4);
    const audit = new Audit(design, frameOf(design), 'midrank', true);
    const halves = (planes, i) =>
      planes
        .map((plane) => design.y[i] - dot(plane, design.x.subarray(3 * i)))
        .map((r) => Number(r > audit.rule.tolerance) + Number(r >= -audit.rule.tolerance));
    function costOf(anchors) {
      const planes = audit.planesWith(anchors, 'shaped');
      let cost = 0;
      for (let i = 0; i < 400; i++) {
        const exact = halves(audit.planes, i);
        const changes = halves(planes, i).map((value, k) => value - exact[k]);
        for (const gap of [changes.slice(0, anchors[1]), changes.slice(anchors[1])])
          cost += gap.reduce((a, b) => a + b) ** 2;
      }
      return cost;
    }
    expect(costOf(audit.placer('shaped', 3)(3))).toBe(
      Math.min(...PERCENTILES.slice(1, -1).map((middle) => costOf([1, middle, 99]))),
    );
  },
);

it('takes the fewest anchors, from 13 up, that keep the RMSE within a point', () => {
  const design = designOf('categories', 900, 20, 1);
  const audit = new Audit(design, frameOf(design), 'midrank', true);
  const { anchors, error } = audit.choose({ kind: 'auto' }, 'shaped');
  expect(anchors.length).toBeGreaterThan(13);
  expect(error.rmse).toBeLessThanOrEqual(1);
  expect(audit.choose({ kind: 'placed', count: anchors.length - 1 }, 'shaped').error.rmse).toBeGreaterThan(1);
});
