import { expect, test } from 'vitest';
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
