import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { dropId, nightlyId, PortfolioName, portfolioOf, RunId, refitId } from '../../functions/runs/run-id.ts';

const names = fc.stringMatching(/^[a-z0-9][a-zA-Z0-9_-]{0,31}$/, { size: 'max' });
const portfolios = names.filter((name) => PortfolioName.safeParse(name).success);
const text = fc.string({ unit: 'binary', maxLength: 200 });

test('any key gives an id that Step Functions accepts, with room for a release, and that names its portfolio', async () => {
  await fc.assert(
    fc.property(portfolios, text, (portfolio, key) => {
      const ids = [dropId(portfolio, key, 'v'), refitId(portfolio, key), nightlyId(portfolio, '2027-01-02T04:00:00Z')];
      for (const id of ids) {
        expect(`${RunId.parse(id)}-release`).toMatch(/^[\w-]{1,80}$/);
        expect(portfolioOf(id)).toBe(portfolio);
      }
    }),
    { seed: 1 },
  );
});

test("a drop's id shows the file's name, and differs by folder and by upload", () => {
  const id = dropId('motor', 'incoming/motor/a/Peña 1.csv', 'v1');
  expect(id).toMatch(/^motor--drop-Pena-1-csv-[0-9a-f]{16}$/);
  expect(dropId('motor', 'incoming/motor/b/Peña 1.csv', 'v1')).not.toBe(id);
  expect(dropId('motor', 'incoming/motor/a/Peña 1.csv', 'v2')).not.toBe(id);
});
