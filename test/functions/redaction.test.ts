import { inspect } from 'node:util';
import { expect, test } from 'vitest';
import { redacted } from '../../functions/runtime/redaction.ts';

const SECRET = ['Jane', 'Roe'].join(' ');
const reworded = () => Object.assign(new Error(`bad\n    at ${SECRET}`), { message: 'something else' });

test.each([
  ['a message', () => new TypeError(`bad cell ${SECRET}`)],
  ['a message that looks like a stack', () => new Error(`bad\n    at ${SECRET}`)],
  ['a message that was since replaced', reworded],
  ['a cause', () => new Error('failed', { cause: new Error(SECRET) })],
  ['a property', () => Object.assign(new Error('failed'), { value: SECRET })],
  ['a thrown string', () => SECRET],
])('nothing is left of %s', (_, make) => {
  expect(inspect(redacted(make()))).not.toContain(SECRET);
});

test('the name, the place and the status are kept', () => {
  const safe = redacted(Object.assign(new Error('no'), { name: 'AccessDenied', $metadata: { httpStatusCode: 403 } }));
  expect(safe).toMatchObject({ name: 'AccessDenied', message: expect.stringContaining('403') });
  expect(safe.stack).toContain('redaction.test.ts');
});
