import { DAY_MS } from '../table/times/days.ts';
import type { SourceColumn } from './table.ts';

const ISO_8601 = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[-+]\d\d:\d\d)?)?$/i;
const MILLISECONDS = { date: DAY_MS, time: 1000 };

type DateType = keyof typeof MILLISECONDS;

export const isDateType = (type: string): type is DateType => type === 'date' || type === 'time';

/** A time without a zone is read as UTC, so that the machine's zone changes nothing. */
function parse(text: string): number {
  const [, day, time = '00:00', zone = 'Z'] = ISO_8601.exec(text) ?? [];
  return day ? Date.parse(`${day}T${time}${zone.toUpperCase()}`) : Number.NaN;
}

/** Labels that are all ISO 8601 dates or times become numbers, which can be blended. Others are returned as given. */
export function withDatesAsNumbers(variable: SourceColumn): SourceColumn {
  const instants = variable.labels.map(parse);
  if (instants.length === 0 || instants.includes(Number.NaN)) return variable;
  const type = instants.every((instant) => instant % MILLISECONDS.date === 0) ? 'date' : 'time';
  const values = variable.values.map((code) => Math.floor(instants[code] / MILLISECONDS[type]));
  return { name: variable.name, type, labels: [], values };
}

export function dateText(value: number, type: DateType): string | null {
  if (Number.isNaN(value)) return null;
  const text = new Date(value * MILLISECONDS[type]).toISOString();
  return type === 'date' ? text.slice(0, 10) : `${text.slice(0, 19)}Z`;
}

/** 2019.5 is the middle of 2019. */
export const yearOf = (value: number, type: DateType): number =>
  1970 + (value * MILLISECONDS[type]) / MILLISECONDS.date / 365.2425;
