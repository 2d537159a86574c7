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

const denied = (message, name = 'AccessDenied') =>
  Object.assign(new Error(message), {
    name,
    operation: 'GetObject',
    $metadata: { httpStatusCode: 403, requestId: 'R1' },
  });
const WHO = 'User: arn:aws:sts::1:assumed-role/plan/fn is not authorized to perform: s3:GetObject on resource:';

test.each([
  '" because no identity-based policy allows the s3:GetObject action',
  '" with an explicit deny in a service control policy',
  '',
])("a denial keeps all that AWS said but the object's key, when it ends with %j", (ending) => {
  const { message } = redacted(denied(`${WHO} "arn:aws:s3:::bucket/incoming/motor/" because ${SECRET}\n.csv${ending}`));
  expect(message).toBe(
    `GetObject failed with 403 AccessDenied, request id R1. ${WHO} "arn:aws:s3:::bucket/incoming/***${ending}`,
  );
});

test("AWS's other messages are left out, as they may quote a request", () => {
  expect(redacted(denied(SECRET, 'InvalidArgument')).message).toBe(
    'GetObject failed with 403 InvalidArgument, request id R1.',
  );
  const unanswered = Object.assign(new Error(SECRET), { operation: 'Publish', code: 'ETIMEDOUT' });
  expect(redacted(unanswered).message).toBe('Publish got no answer from AWS (ETIMEDOUT).');
});
