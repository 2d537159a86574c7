import fs from 'node:fs';
import path from 'node:path';
import Papa from 'papaparse';
import { expect, test } from 'vitest';
import { runSynthJob } from '../../local/synth-job.ts';
import { seededRandom } from '../../shared/numeric/random.ts';
import { areaUnderCurve } from '../../shared/synthetic/membership/attacks.ts';
import { testMembership } from '../../shared/synthetic/membership/membership-test.ts';
import { tableOf } from '../../shared/synthetic/table.ts';
import { scratch, tauscore } from '../helpers.ts';
import { generate, pick, scratchFolder, share, synthesizeRecords } from './portfolios.ts';

const normals = (random, width) => Object.fromEntries(generate(width, (_, k) => [`x${k}`, random.normal()]));

const PEOPLE = {
  'correlated numbers': (random) => {
    const { x0, x1, x2, x3 } = normals(random, 4);
    return { a: x0, b: 0.8 * x0 + 0.6 * x1, c: Math.exp(0.5 * (x1 + x2)), d: x3 };
  },
  'many numbers': (random) => normals(random, 15),
  'a few values each': (random) => Object.fromEntries(generate(6, (_, k) => [`q${k}`, pick(random, [0, 0, 1, 2, 3])])),
};

/** Written apart from the product's attacks: every pair of rows, in columns that have about one scale. */
function exposure(members, strangers, synthetic) {
  const [inside, outside, made] = [members, strangers, synthetic].map((rows) => rows.map(Object.values));
  function nearest(point, others) {
    let least = Infinity;
    for (const other of others) {
      let squares = 0;
      for (let j = 0; j < point.length; j++) squares += (point[j] - other[j]) ** 2;
      least = Math.min(least, squares);
    }
    return least;
  }
  const isLess = (a, b) => (1 + Math.sign(b - a)) / 2;
  const [ofMembers, ofStrangers] = [inside, outside].map((some) => some.map((point) => nearest(point, made)));
  return {
    nearer: share(made, (point) => isLess(nearest(point, inside), nearest(point, outside))),
    auc: share(ofMembers, (member) => share(ofStrangers, (stranger) => isLess(member, stranger))),
  };
}

test.each(Object.keys(PEOPLE))('by default, rows of %s do not show who was in the source', async (kind) => {
  const [members, strangers] = [1, 2].map((seed) => generate(2000, PEOPLE[kind], seed));
  const { rows, synthesis } = await synthesizeRecords(members);
  const { nearer, auc } = exposure(members, strangers, rows);
  expect(nearer).toBeCloseTo(0.5, 1);
  expect(auc).toBeCloseTo(0.5, 1);
  expect(synthesis.privacy).toMatchObject({ shareable: true, heldOut: 1000 });
});

test('SMOTE does show it, and its result says so', async () => {
  const [members, strangers] = [1, 2].map((seed) => generate(1000, PEOPLE['correlated numbers'], seed));
  const { rows, synthesis, report } = await synthesizeRecords(members, { method: 'smote' });
  const { nearer, auc } = exposure(members, strangers, rows);
  const [ourNearer, ourAuc] = synthesis.privacy.attacks.map(({ value }) => value);
  expect(nearer).toBeGreaterThan(0.8);
  expect(ourNearer).toBeCloseTo(nearer, 1);
  expect(ourAuc).toBeCloseTo(auc, 1);
  expect(synthesis.privacy.shareable).toBe(false);
  expect(report).toContain('Not for sharing');
});

test('the command reports on privacy first, and --json prints synthesis.json', () => {
  const [input, out] = [scratch('real.csv'), scratch()];
  fs.writeFileSync(input, Papa.unparse(generate(100, PEOPLE['correlated numbers'])));
  expect(tauscore('synth', input, '--method', 'smote', '--out', out).stdout).toMatch(/^Not for sharing/);
  const printed = JSON.parse(tauscore('synth', input, '--method', 'smote', '--json', '--out', out).stdout);
  expect(printed).toEqual(JSON.parse(fs.readFileSync(path.join(out, 'synthesis.json'), 'utf8')));
});

function attacksMet(cellOf) {
  const random = seededRandom(1);
  const column = (name) => ({
    name,
    type: 'real',
    labels: [],
    values: Float64Array.from(generate(4000, random.normal)),
  });
  const synthesize = (members) => ({ ...members, cells: members.cells.map((own, at) => cellOf(own, at % 8, random)) });
  return testMembership(tableOf([...'abcdefgh'].map(column)), synthesize, 1, random).attacks.map(({ met }) => met);
}

test('the attacks pass fresh rows, and catch near-copies and a single copied column', () => {
  expect(attacksMet((_own, _j, random) => random.normal())).toEqual([true, true, true]);
  expect(attacksMet((own, _j, random) => own + 0.3 * random.normal())).toEqual([false, false, false]);
  expect(attacksMet((own, j, random) => (j === 0 ? own : random.normal()))[2]).toBe(false);
});

test('ties count half in the area under the curve', () => {
  expect(areaUnderCurve(Float64Array.of(3, 1, 1, 0), Float64Array.of(1, 1, 0, 0))).toBe(0.875);
});

const zoned = (zones) => generate(1500, (random) => ({ zone: `Z${random.below(zones)}`, km: random.uniform() }));

test('a portfolio that fails the test is smoothed until it passes', async () => {
  const { privacy, warnings } = (await synthesizeRecords(zoned(110))).synthesis;
  expect(privacy.smoothing).toBeGreaterThan(0);
  expect(privacy.attacks.filter(({ value }) => Math.abs(value - 0.5) > 0.035)).toEqual([]);
  expect(warnings.join()).toContain('"zone" were made equally common');
});

test('a portfolio that cannot pass is refused, and nothing is written', async () => {
  const folder = scratchFolder();
  const [input, out] = [path.join(folder, 'real.csv'), path.join(folder, 'out')];
  fs.writeFileSync(input, Papa.unparse(zoned(330)));
  const refusal = { name: 'InputError', message: expect.stringContaining('it would show who was in the source') };
  await expect(runSynthJob({ inputs: [input], out })).rejects.toMatchObject(refusal);
  expect(fs.readdirSync(folder)).toEqual(['real.csv']);
});
