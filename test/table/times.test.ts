import { describe, expect, it } from 'vitest';
import { DayReader, type TimeOptions } from '../../shared/table/times/day-reader.ts';
import { isoDay } from '../../shared/table/times/days.ts';
import { folderDays } from '../../shared/table/times/folder-days.ts';
import { countTimes, inferTimeFormat, timeColumn } from '../../shared/table/times/time-format.ts';
import { TimesBuilder } from '../../shared/table/times/times-builder.ts';

function daysOf(cells, time: TimeOptions = {}) {
  const builder = new TimesBuilder({ name: 'start', use: 'time', time }, cells.length);
  builder.addAll(cells);
  const raw = builder.finish();
  const { values } = timeColumn(raw, inferTimeFormat(countTimes(raw), 'Column "start"'));
  return [...values].map((day) => (Number.isNaN(day) ? 'bad' : isoDay(day)));
}

describe('times', () => {
  const instant = Date.UTC(2018, 5, 27, 23, 30);

  it.each([
    '2018-06-27',
    '2018-06-27T23:30:00Z',
    '2018-06-27 23:30:00.123456',
    '2018-06-27 23:30:00 UTC',
    '2018-06-28T01:30:00+02:00',
    '2018-06-28 01:30:00+02',
    '2018-06-28T01:30+0200[Europe/Madrid]',
    '2018-06-26T20:30:00-05:00',
    '20180627T233000Z',
    '2018/6/27 00:00',
    '27/06/2018 23:30',
    '27.06.2018',
    '6/27/2018 11:30:00 PM',
    '6/26/2018 11:30 PM -05:00',
    '27 June 2018',
    '27-Jun-18',
    '27JUN2018:23:30:00',
    'Jun 27, 2018 11:30 PM',
    'Wed, 27 Jun 2018 23:30:00 GMT',
    ' 2018-06-27 ',
    '20180627',
    20180627233000,
    43278.98,
    instant / 1000,
    `${instant / 1000}.25`,
    instant,
    instant * 1000,
    BigInt(instant) * 1_000_000n,
    new Date(instant),
  ])('reads %s', (cell) => expect(daysOf([cell])).toEqual(['2018-06-27']));

  it.each([
    '',
    'soon',
    '2018-02-30',
    '2018-13-01',
    '2018-06-27 25:00',
    '1970-01-01',
    '9999-12-31',
    0,
    17,
    null,
    '12:30',
  ])('takes %s for no time', (cell) => expect(daysOf([cell])).toEqual(['bad']));

  it('ends days in the time zone, but leaves a time without a zone on its own day', () => {
    const cells = ['2018-06-27T22:00:00Z', '2018-06-27T21:59:59Z', '2018-01-27T22:30:00Z', '2018-06-27 23:30', instant];
    expect(daysOf([...cells, new Date(instant)], { timeZone: 'Europe/Madrid' }).map((day) => day.slice(5))).toEqual([
      '06-28',
      '06-27',
      '01-27',
      '06-27',
      '06-28',
      '06-27',
    ]);
    expect(isoDay(new DayReader({ timeZone: 'Asia/Kathmandu' }).ofNumber(Date.UTC(2018, 5, 27, 18, 15)))).toBe(
      '2018-06-28',
    );
  });

  it('settles the order of day and month from the whole column, or asks', () => {
    expect(daysOf(['03/04/2026', '13/04/2026'])).toEqual(['2026-04-03', '2026-04-13']);
    expect(daysOf(['03/04/2026', '04/13/2026'])).toEqual(['2026-03-04', '2026-04-13']);
    for (const cells of [['03/04/2026', '05/05/2026'], ['13/04/2026', '04/13/2026'], ['13/04/26']])
      expect(() => daysOf(cells)).toThrow(/"dateOrder"/);
    expect(daysOf(['03/04/2026', '13/04/26'], { dateOrder: 'mdy' })).toEqual(['2026-03-04', 'bad']);
    expect(daysOf(['13/04/26'], { dateOrder: 'ymd' })).toEqual(['2013-04-26']);
  });

  it('dates a file by its folders, but only by those that name a date', () => {
    const span = (folders) => folderDays(Object.entries(folders), 'start')?.map(isoDay).join(' ');
    expect(span({ date: '2026-06-29' })).toBe('2026-06-29 2026-06-29');
    expect(span({ year: '2024', month: '2' })).toBe('2024-02-01 2024-02-29');
    expect(span({ Start: '202606' })).toBe('2026-06-01 2026-06-30');
    expect(span({ model_year: '2015', loaded: '2026-06-29', month: '6' })).toBeUndefined();
  });
});
