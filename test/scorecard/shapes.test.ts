import { expect, it } from 'vitest';
import { readScores, scratch, tauscore, writeCsv } from '../helpers.ts';
import { fleetOf, SMALL_CARD } from './fleets.ts';
import { configFile } from './runs.ts';

const { trips, policies } = fleetOf(120);

async function scoresOf(input, config, ...flags) {
  const out = scratch();
  const card = configFile({ ...SMALL_CARD, evidence: 'off', ...config });
  expect(tauscore('run', writeCsv(input), '--config', card, ...flags, '--out', out)).toMatchObject({
    status: 0,
    stderr: '',
  });
  return readScores(out);
}

it('gives the same scores where the drivers lie either side of the edge of a block', async () => {
  const idle = Array.from({ length: 24_950 }, (_, k) => ({ ...policies[0], driver: `idle${k}` }));
  const wide = await scoresOf(trips, {}, '--drivers', writeCsv([...idle, ...policies]));
  expect(wide.slice(idle.length)).toEqual(await scoresOf(trips, {}, '--drivers', writeCsv(policies)));
});

it("takes a lone behaviour's score for the overall one, even where all drove as far", async () => {
  const drivers = policies.map(({ driver }, k) => ({ driver, km: 1000, harsh_brakes: Math.max((k % 12) - 2, 0) }));
  const rows = await scoresOf(drivers, { behaviours: ['harsh_brakes'], peers: [], trips: undefined });
  expect(rows.map(({ score }) => score)).toEqual(rows.map((row) => row.harsh_brakes_score));
  expect(new Set(rows.map(({ score }) => score)).size).toBe(10);
});
