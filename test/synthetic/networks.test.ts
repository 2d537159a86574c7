import { expect, test } from 'vitest';
import { devianceOf, fitGlm, linearPredictor } from '../../shared/numeric/glm.ts';
import { seededRandom } from '../../shared/numeric/random.ts';
import { allRows } from '../../shared/numeric/row-lists.ts';
import { ClaimModel } from '../../shared/synthetic/claim-model.ts';
import { bayesianSearch } from '../../shared/synthetic/networks/bayesian-search.ts';
import { Network } from '../../shared/synthetic/networks/network.ts';
import { BERNOULLI, GAMMA, trainNetwork } from '../../shared/synthetic/networks/network-training.ts';
import { DEFAULT_SETTINGS, tune } from '../../shared/synthetic/tuning.ts';
import { generate, poisson } from './portfolios.ts';

test.each([BERNOULLI, GAMMA])('the gradient agrees with finite differences (likelihood %#)', (likelihood) => {
  const random = seededRandom(2);
  const network = new Network(5, [16, 8], 8, random);
  network.parameters.set(network.parameters.map(() => 0.3 * random.normal()));
  const [x, y] = [Float32Array.from({ length: 30 }, random.normal), [1, 0, 1, 1, 0, 1]];
  const outputs = new Float64Array(y.length);
  function loss() {
    network.forward(x, allRows(y.length), outputs);
    return outputs.reduce((sum, output, i) => sum + likelihood.loss(output, y[i]), 0);
  }
  loss();
  network.backward(outputs.map((output, i) => likelihood.slope(output, y[i])));
  const steps = [...network.parameters].map((value, i) => {
    const [above, below, at] = [value + 1e-3, value - 1e-3, value].map((moved) => {
      network.parameters[i] = moved;
      return loss();
    });
    return { left: (at - below) / 1e-3, right: (above - at) / 1e-3, slope: network.gradient[i] };
  });
  expect(steps.filter(({ slope }) => Math.abs(slope) > 0.05).length).toBeGreaterThan(50);
  expect(steps.filter(({ left, right }) => Math.abs(left - right) < 5e-3).length).toBeGreaterThan(0.9 * steps.length);
  // A step across a ReLU's kink has two slopes, so the gradient must lie between the two sides'.
  const isOutside = ({ left, right, slope }) => Math.abs(2 * slope - left - right) > Math.abs(left - right) + 2e-3;
  expect(steps.filter(isOutside)).toEqual([]);
});

/** Both the frequency and the severity depend on the product of two features. */
function plantedClaims(rows, seed) {
  const policies = generate(
    rows,
    (random) => {
      const x = Array.from({ length: 4 }, () => 3.4 * (random.uniform() - 0.5));
      const count = poisson(random, Math.exp(-1.5 + 0.2 * x[2] + 0.5 * x[0] * x[1]));
      const draws = Array.from({ length: 2 * count }, () => -Math.log(random.uniform()) / 2);
      return { x, count, amount: draws.reduce((a, b) => a + b, 0) * Math.exp(7 + 0.2 * x[0] + 0.4 * x[2] * x[3]) };
    },
    seed,
  );
  const claimants = policies.filter(({ count }) => count > 0);
  const design = (some) => ({ x: Float64Array.from(some.flatMap(({ x }) => [1, ...x])), columns: 5 });
  const counts = Float64Array.from(policies, ({ count }) => count);
  return {
    rows,
    points: Float32Array.from(policies.flatMap(({ x }) => x)),
    counts,
    amounts: Float64Array.from(policies, ({ amount }) => amount),
    poisson: { ...design(policies), y: counts },
    gamma: {
      ...design(claimants),
      y: Float64Array.from(claimants, ({ amount, count }) => amount / count),
      weights: counts.filter((count) => count > 0),
    },
  };
}

const [training, heldOut] = [plantedClaims(8000, 1), plantedClaims(8000, 2)];

test("on a planted interaction the networks beat both regressions' held-out deviance", () => {
  const model = new ClaimModel(training, training, () => DEFAULT_SETTINGS, seededRandom(1));
  const claimants = allRows(heldOut.rows).filter((row) => heldOut.counts[row] > 0);
  const predictions = {
    poisson: model.expectedCounts(heldOut),
    gamma: model.expectedSeverities(heldOut, heldOut.counts, claimants),
  };
  for (const family of ['poisson', 'gamma']) {
    const regression = linearPredictor(heldOut[family].x, fitGlm(family, training[family]).coefficients).map(Math.exp);
    const [ours, theirs] = [predictions[family], regression].map((means) => devianceOf(family, heldOut[family], means));
    expect(ours).toBeLessThan(0.95 * theirs);
  }
});

test('tuning improves on poor starting values, on rows that it never saw', () => {
  const examplesOf = ({ points, counts }, rows) => ({
    x: points.subarray(0, 4 * rows),
    y: counts.slice(0, rows).map(Math.sign),
    offsets: new Float64Array(rows),
    likelihood: BERNOULLI,
  });
  const [seen, unseen] = [examplesOf(training, 1500), examplesOf(heldOut, 8000)];
  const poor = { hidden: [8], learningRate: 1e-5, weightDecay: 3, batch: 512 };
  const [before, after] = [poor, tune(seen, poor, seededRandom(1))].map((settings) => {
    const chances = trainNetwork(seen, settings, seededRandom(2)).predict(unseen);
    return chances.reduce((sum, chance, i) => sum - Math.log(unseen.y[i] ? chance : 1 - chance), 0);
  });
  expect(after).toBeLessThan(0.97 * before);
});

test('the Bayesian search beats as many random trials', () => {
  const bowl = (point) => Math.hypot(...point.map((value, i) => value - 0.2 * (i + 1)));
  const [searched, blind] = [0, 1].map((isBlind) =>
    generate(8, (random) =>
      isBlind
        ? Math.min(...generate(20, () => bowl(Array.from({ length: 3 }, random.uniform))))
        : bayesianSearch(bowl, { dimensions: 3, count: 20 }, random).value,
    ).reduce((a, b) => a + b),
  );
  expect(searched).toBeLessThan(0.6 * blind);
});
