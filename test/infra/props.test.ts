import { App, Duration, Stack } from 'aws-cdk-lib';
import { expect, test } from 'vitest';
import { propsFromContext } from '../../infra/context.ts';
import { settingsOf } from '../../infra/props.ts';
import { isSkippedTime } from '../../infra/time-zones.ts';

test.each([
  ['02:30', 'Europe/Madrid', true],
  ['02:00', 'America/New_York', true],
  ['01:59', 'America/New_York', false],
  ['03:00', 'America/New_York', false],
  ['01:30', 'Europe/London', true],
  ['02:30', 'Europe/London', false],
  ['00:00', 'America/Santiago', true],
  ['02:30', 'UTC', false],
])('%s in %s is skipped: %s', (time, zone, isSkipped) => {
  expect(isSkippedTime(time, zone)).toBe(isSkipped);
});

test.each(['BST', 'PST', 'IST', 'Europe/madrid', 'EUROPE/MADRID', 'Asia/KOLKATA', 'us/eastern', 'utc', '+01:00'])(
  '%s is no time zone',
  (timeZone) => expect(() => settingsOf({ timeZone })).toThrow('Give an IANA name'),
);

test.each(['UTC', 'CET', 'Etc/GMT+5', 'Asia/Kolkata', 'Asia/Calcutta', 'US/Eastern', 'America/Port-au-Prince'])(
  '%s is a time zone',
  (timeZone) => expect(settingsOf({ timeZone }).timeZone).toBe(timeZone),
);

test('every invalid prop is reported at once', () => {
  const props = {
    nightlyAt: '4am',
    timeZone: 'Mars/Olympus',
    maxConcurrency: 41,
    memorySize: Number.NaN,
    logRetention: 2,
  };
  expect(() => settingsOf(props)).toThrow(/nightlyAt.*\ntimeZone.*\nmaxConcurrency.*\nmemorySize.*\nlogRetention/);
  expect(() => settingsOf({ nightlyAt: '02:30', timeZone: 'Europe/Madrid' })).toThrow('Daylight saving skips 02:30');
});

test.each([
  [{ concurrentDrops: 0 }, 'concurrentDrops is 0'],
  [{ retention: { results: Duration.days(7) } }, '14 or more'],
  [{ retention: { inputs: Duration.hours(36) } }, 'is 1.5 days'],
  [{ retention: { inputs: Duration.days(30) }, bucket: {} }, 'does not own'],
  [{ throttle: { burstLimit: 10 } }, 'rateLimit is undefined'],
  [{ throttle: { rateLimit: 10 }, api: false }, 'api is false'],
  [{ vpcSubnets: {} }, 'give that too'],
  [{ athenaDatabase: 'Pricing-Scores' }, 'lower-case'],
])('a prop that could not work is refused: %#', (props, message) => {
  expect(() => settingsOf(props)).toThrow(message);
});

test('settings are read from -c and from objects in cdk.json, and bad ones are refused', () => {
  const propsOf = (context) => propsFromContext(new Stack(new App({ context })));
  expect(propsOf({ 'throttle.rateLimit': '5', retention: { inputs: 30 }, api: true })).toMatchObject({
    throttle: { rateLimit: 5 },
    retention: { inputs: Duration.days(30) },
    api: true,
  });
  expect(() => propsOf({ api: 'no' })).toThrow('Give true or false');
  expect(() => propsOf({ retention: '30' })).toThrow('several parts');
  expect(() => propsOf({ vpc: 'vpc-1' })).toThrow('Give both');
  expect(() => propsOf({ encryptionKey: 'alias/pricing' })).toThrow("Give a key's ARN");
});
