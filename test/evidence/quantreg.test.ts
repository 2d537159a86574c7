import { beforeAll, describe, expect, it } from 'vitest';
import { Encoder } from '../../shared/model/encoding/encoder.ts';
import { requestsOf } from '../../shared/model/encoding/encoding.ts';
import { byRole, observationsOf } from '../../shared/model/encoding/observations.ts';
import { dot } from '../../shared/numeric/vectors.ts';
import { recordReader } from '../../shared/table/records.ts';
import { book } from './book.ts';
import CASES from './quantreg.json' with { type: 'json' };
import { run } from './run.ts';

const relativeError = (value, truth) => Math.abs(value / truth - 1);

describe.each(CASES)('against quantreg: $name', ({ rows, formula, weighted, levels }) => {
  const drivers = book(rows);
  let result: Awaited<ReturnType<typeof run>>;
  beforeAll(async () => {
    const anchors = levels.map(({ tau }) => tau).join();
    result = await run(drivers, { formula, anchors, weights: weighted ? 'copies' : undefined }, { task: 'fit' });
  });

  it('reaches the same loss', () => {
    const { encoding, coefficients } = result.model;
    const { x, y, columns } = new Encoder(encoding).design(
      observationsOf(byRole(recordReader(requestsOf(encoding), {})(drivers).columns)),
    );
    for (const { tau, loss } of levels) {
      const own = drivers.reduce((sum, { copies }, i) => {
        const residual = y[i] - dot(coefficients[Math.round(100 * tau) - 1], x.subarray(i * columns));
        return sum + (weighted ? copies : 1) * residual * (tau - Number(residual < 0));
      }, 0);
      expect(relativeError(own, loss)).toBeLessThan(1e-9);
    }
  });

  it('has the same pseudo-R1', () => {
    // Past 50,000 rows, the constant that the fit is compared with is the audit sample's quantile.
    for (const { tau, pseudoR1 } of levels)
      expect(result.metrics.pseudoR1.find((own) => own.tau === tau).value).toBeCloseTo(pseudoR1, rows > 50_000 ? 4 : 9);
  });

  it('has the same standard errors, and from level 0.25 to 0.75 the same p-values', () => {
    const comparable = levels.filter(({ unique }) => unique);
    expect(comparable.length).toBeGreaterThan(3);
    for (const { tau, standardErrors, pValues } of comparable) {
      const own = result.coefficients.filter((row) => Number(row.tau) === tau);
      expect(own).toHaveLength(standardErrors.length);
      own.forEach(({ term, std_error, p_value }, k) => {
        // R spans the same splines with another basis, which changes their coefficients but not the others'.
        if (term.startsWith('ns(')) return;
        expect(relativeError(std_error, standardErrors[k]), `${term} at ${tau}`).toBeLessThan(1e-6);
        if (tau >= 0.25 && tau <= 0.75) expect(Number(p_value)).toBeCloseTo(pValues[k], 6);
        else expect(Number(p_value)).toBeGreaterThan(pValues[k] - 1e-6);
      });
    }
  });
});
