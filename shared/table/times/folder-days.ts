import { looseKey } from '../names.ts';
import { DAY_MS, type DaySpan, dayOf } from './days.ts';

/** The folder names that are taken to date the rows below them. Others, such as `model_year`, may date anything. */
const DATE_FOLDER = /^(?:(?:trip|start|event) )?(date|dt|day|month|year)$/;

function monthSpan(year: number, month: number): DaySpan {
  return [dayOf(year, month, 1), Date.UTC(year, month, 0) / DAY_MS];
}

/** The days of a file's rows, as Hive folders such as `date=2026-06-29` or `year=2026/month=6` give them. */
export function folderDays(
  folders: readonly (readonly [name: string, value: string])[],
  time: string,
): DaySpan | undefined {
  const parts: Record<string, string | undefined> = {};
  for (const [name, value] of folders) {
    const part = looseKey(name) === looseKey(time) ? 'date' : DATE_FOLDER.exec(looseKey(name))?.[1];
    if (part) parts[part] = value;
  }
  const span = spanOf(parts);
  return span && span[0] <= span[1] ? span : undefined;
}

function spanOf(parts: Readonly<Record<string, string | undefined>>): DaySpan | undefined {
  for (const value of Object.values(parts)) {
    const [, year, month, date] = /^(\d{4})-?(\d\d)(?:-?(\d\d))?$/.exec(value ?? '') ?? [];
    if (year) return date ? daySpan(Number(year), Number(month), Number(date)) : monthSpan(Number(year), Number(month));
  }
  const [year, month, date] = [parts.year, parts.month, parts.day].map(Number);
  if (date) return daySpan(year, month, date);
  return month ? monthSpan(year, month) : [dayOf(year, 1, 1), dayOf(year, 12, 31)];
}

const daySpan = (year: number, month: number, date: number): DaySpan => [
  dayOf(year, month, date),
  dayOf(year, month, date),
];
