import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { parseFormula } from '../../shared/config/formula.ts';
import { variableName } from '../../shared/config/variable.ts';
import { isInputError } from '../../shared/errors.ts';

function termsOf(text) {
  const { variables, terms } = parseFormula(text, () => ['a', 'b', 'c']);
  return terms.map((term) => term.map((index) => variableName(variables[index])).join(':'));
}

it.each([
  ['y ~ 1', []],
  ['y~a+b+A', ['a', 'b']],
  ['y ~ a * b * c', ['a', 'b', 'c', 'a:b', 'a:c', 'b:c', 'a:b:c']],
  ['y ~ (a + b):c + a', ['a', 'a:c', 'b:c']],
  ['y ~ a * b - b:a', ['a', 'b']],
  ['y ~ . - b + log(b)', ['a', 'c', 'log(b)']],
  ['log(y) ~ `km (total)` + P.urban + größe + 2nd', ['km (total)', 'P.urban', 'größe', '2nd']],
  ['y ~ __proto__ + constructor + log', ['__proto__', 'constructor', 'log']],
])('reads %s', (text, terms) => {
  expect(termsOf(text)).toEqual(terms);
});

it('reads functions', () => {
  expect(parseFormula('sqrt(y) ~ factor(a) + ns(log1p(b), df = 3)')).toEqual({
    response: { column: 'y', transform: 'sqrt' },
    variables: [
      { column: 'a', transform: 'identity', factor: true },
      { column: 'b', transform: 'log1p', spline: 3 },
    ],
    terms: [[0], [1]],
  });
});

it.each(
  [
    ['', 'expected the name of a column'],
    ['y', 'expected "~"'],
    ['y ~ urban share', 'at "share": expected + or the end. A name with spaces'],
    ['y ~ a - 1', 'the intercept cannot be removed'],
    ['y ~ 0 + a', 'the intercept cannot be removed'],
    ['y ~ a^2', 'powers are not supported'],
    ['y ~ poly(a, 2)', '"poly" is not among the functions'],
    ['log(y + 1) ~ a', 'log1p(x) is log(x + 1)'],
    ['y ~ ns(a)', 'ns needs its degrees of freedom'],
    ['factor(y) ~ a', 'the response must be a number'],
    ['y ~ log(Y)', 'on both sides'],
    [`y ~ ${'('.repeat(5000)}a`, 'nested too deeply'],
    [`y ~ ${'log('.repeat(4000)}a`, 'only ns and offset can hold another function'],
    [`y ~ ${Array.from({ length: 40 }, (_, k) => `x${k}`).join('*')}`, 'over 1000 terms'],
    [`y ~ ${'a+'.repeat(20_000)}a`, 'characters long'],
  ].map(([text, message]) => [message, text]),
)('refuses with: %s', (message, text) => {
  expect(() => parseFormula(text)).toThrow(message);
});

it('gives a sound formula or a refusal for any text', async () => {
  const pieces = ['a', 'b', 'y', '.', '`a b`', '1', '3', 'log(', 'ns(', 'factor(', ...'()+++-**::,~`^= '];
  const right = fc.array(fc.constantFrom(...pieces), { maxLength: 9 }).map((parts) => `y ~ a${parts.join('')}`);
  let accepted = 0;
  const check = (text) => {
    let formula;
    try {
      formula = parseFormula(text, () => ['a', 'b']);
    } catch (error) {
      return isInputError(error);
    }
    accepted++;
    const { terms, variables } = formula;
    const used = new Set(terms.flat());
    return (
      new Set(terms.map(String)).size === terms.length &&
      used.size === variables.length &&
      variables.every((_, k) => used.has(k))
    );
  };
  await fc.assert(fc.property(fc.oneof(right, fc.string({ unit: 'binary' })), check), { seed: 1, numRuns: 10_000 });
  expect(accepted).toBeGreaterThan(500);
});

it('expands any nesting of operators as the algebra of sets does', async () => {
  const cross = (left, right) => left.flatMap((a) => right.map((b) => [...new Set(a + b)].sort().join('')));
  const operations = {
    '+': (left, right) => [...left, ...right],
    '-': (left, right) => left.filter((term) => !right.includes(term)),
    ':': cross,
    '*': (left, right) => [...left, ...right, ...cross(left, right)],
  };
  const { tree } = fc.letrec((tie) => ({
    tree: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(...'abcde').map((name) => ({ text: name, terms: [name] })),
      fc.tuple(tie('tree'), fc.constantFrom(...Object.keys(operations)), tie('tree')).map(([left, sign, right]) => ({
        text: `(${left.text} ${sign} ${right.text})`,
        terms: [...new Set(operations[sign](left.terms, right.terms))],
      })),
    ),
  }));
  await fc.assert(
    fc.property(tree, ({ text, terms }) => {
      const found = termsOf(`y ~ ${text}`).map((term) => term.split(':').sort().join(''));
      expect(found.sort()).toEqual(terms.toSorted());
    }),
    { seed: 1, numRuns: 1000 },
  );
});
