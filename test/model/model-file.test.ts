import fs from 'node:fs';
import path from 'node:path';
import * as fc from 'fast-check';
import { beforeAll, expect, it } from 'vitest';
import { runJob } from '../../local/jobs.ts';
import { isInputError } from '../../shared/errors.ts';
import { parseModel } from '../../shared/model/model.ts';
import { createScorer } from '../../shared/scorecard/scorer.ts';
import { drivers, FORMULA, scratch, writeCsv } from '../helpers.ts';

const BOOK = drivers(400).map((driver) => ({ ...driver, rural: 100 - driver.urban }));

let text;
beforeAll(async () => {
  const [out, options] = [scratch(), { formula: `${FORMULA} + rural`, id: 'driver' }];
  await runJob({ task: 'fit', inputs: [writeCsv(BOOK)], options, out });
  text = fs.readFileSync(path.join(out, 'model.json'), 'utf8');
});

function edited(edit) {
  const model = JSON.parse(text);
  edit(model);
  return model;
}

it('survives reformatting, a new order of keys and a byte-order mark', () => {
  const reversed = (_, value) =>
    value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value;
  expect(parseModel(`\uFEFF${JSON.stringify(JSON.parse(text), reversed, 4)}`)).toEqual(parseModel(text));
});

it('can be read again once parsed', () => {
  expect(createScorer(parseModel(text)).score(BOOK)).toEqual(createScorer(text).score(BOOK));
});

it("holds no driver's id", () => {
  expect(text).not.toMatch(/"D\d+"/);
});

it('refuses a newer format version by name', () => {
  expect(() => parseModel({ formatVersion: 3 }, 'new.json')).toThrow(/new.json has format version 3.*upgrade/);
});

it('refuses a file that is cut short, or is something else', () => {
  for (const source of [text.slice(0, text.length >> 1), '', 'null', '[]', '{}', undefined, { formatVersion: 1 }])
    expect(() => parseModel(source)).toThrow('is damaged, or is not a tauscore model');
});

it.each([
  ['a coefficient', (model) => model.coefficients[40][1]++],
  ['the order of categories', (model) => model.encoding.variables[2].categories.reverse()],
  ['the intervals', (model) => model.leverage.mixtures[0][0]++],
  ['the record of training', (model) => model.reference.columns[1].shares.pop()],
])('refuses a change to %s', (_, edit) => {
  expect(() => parseModel(edited(edit))).toThrow('checksum');
});

it('refuses any one damaged value, or else scores as before', async () => {
  const sample = BOOK.slice(0, 20);
  const expected = createScorer(text).score(sample);
  const damage = fc.constantFrom(undefined, null, 0, -1, 1e9, 'x', [], {});
  await fc.assert(
    fc.property(fc.array(fc.nat(), { minLength: 1, maxLength: 5 }), damage, (route, value) => {
      const model = edited((node) => {
        for (const [depth, step] of route.entries()) {
          const key = Object.keys(node)[step % Object.keys(node).length];
          if (depth < route.length - 1 && node[key] instanceof Object) node = node[key];
          else return Reflect.set(node, key, value);
        }
      });
      let scorer;
      try {
        scorer = createScorer(model);
      } catch (error) {
        return isInputError(error);
      }
      expect(scorer.score(sample)).toEqual(expected);
    }),
    { seed: 1, numRuns: 500 },
  );
});
