import { expect, it } from 'vitest';
import { book, trueCoefficient, trueScore } from './book.ts';
import { mean, run } from './run.ts';

/** For a closer look than a test has time for: COVERAGE_REPEATS=10 multiplies the number of books. */
const REPEATS = Number(process.env.COVERAGE_REPEATS ?? 1);

/** The share of 90% intervals that hold the truth, over some independent books. */
async function coverage(rows, books) {
  const [coefficients, scores] = [[], []];
  for (let seed = 1; seed <= books * REPEATS; seed++) {
    const drivers = book(rows, seed);
    const result = await run(drivers);
    const holds = (low, truth, high) => Number(low) <= truth && truth <= Number(high);
    const anchors = result.coefficients.filter(({ fitted }) => fitted === 'true');
    coefficients.push(mean(anchors.map((row) => holds(row.lower, trueCoefficient(row.term, +row.tau), row.upper))));
    scores.push(mean(result.scores.map((row, i) => holds(row.score_low, trueScore(drivers[i]), row.score_high))));
  }
  const shares = { coefficients: mean(coefficients), scores: mean(scores) };
  if (process.env.COVERAGE_REPEATS) console.log(rows, 'rows,', scores.length, 'books:', shares);
  return Object.values(shares);
}

it('90% intervals cover 85% to 95% of the time at 2,000 rows', async () => {
  for (const share of await coverage(2000, 40)) {
    expect(share).toBeGreaterThan(0.85);
    expect(share).toBeLessThan(0.95);
  }
}, 900_000);

it('90% intervals cover at least 85% of the time at 200,000 rows', async () => {
  for (const share of await coverage(200_000, 4)) expect(share).toBeGreaterThan(0.85);
}, 900_000);
