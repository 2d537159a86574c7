import { nameKey } from '../names.ts';
import { type RawCells, rawText, Shape, shapeIn, shifted } from '../raw-block.ts';
import type { Fault, NumberColumn } from '../types.ts';
import { DURATION, SHORT_DURATION, writtenValue } from './durations.ts';
import type { NumberFormat } from './number-format.ts';
import { isMissingNumber } from './spellings.ts';

/** NaN where the cell's mark does not fit the column's. */
function withMark(value: number, shape: number, mark: NumberFormat['decimal']): number {
  if (shape === Shape.Plain) return value;
  if (shape === Shape.Point) return mark === 'comma' ? Number.NaN : value;
  if (shape === Shape.Comma) return mark === 'comma' ? value : Number.NaN;
  if (shape === Shape.UnsureComma && !mark) return Number.NaN;
  return (shape === Shape.UnsureComma) === (mark === 'comma') ? value : Math.round(value * 1000);
}

/** NaN where the text is unusable. */
export function textValue(text: string, format: NumberFormat): number {
  const number = writtenValue(text);
  if (!number || (number.value !== 0 && format.strayUnits.includes(number.unit))) return Number.NaN;
  const value = withMark(number.value, number.shape, format.decimal);
  return number.unit === '%' && format.percent === 'fraction' && !Number.isNaN(value) ? shifted(value, -2) : value;
}

function reasonFor(text: string, format: NumberFormat): string {
  if (isMissingNumber(nameKey(text))) return 'missing';
  const number = writtenValue(text);
  if (!number) return 'not a number';
  if (number.unit === SHORT_DURATION) return 'could be hours and minutes, or minutes and seconds';
  if (format.strayUnits.includes(number.unit)) {
    return number.unit === DURATION || format.duration
      ? 'a duration among plain numbers, or the reverse'
      : 'percent or currency sign differs from the rest of the column';
  }
  return format.decimal === 'comma' ? 'not written with a decimal comma' : 'not written with a decimal point';
}

export const numberFault = (value: string, format: NumberFormat): Fault => ({
  value,
  reason: reasonFor(value, format),
});

function valuesOf({ values, shapes, texts }: RawCells, format: NumberFormat): Float64Array {
  const [needsUnit, refusesPercent, refusesDuration] = ['', '%', DURATION].map((unit) =>
    format.strayUnits.includes(unit),
  );
  if (shapes.length === 0 && !needsUnit) return values;
  const ofText = Float64Array.from(texts, (text) => textValue(text, format));
  const ofPercent = (fraction: number): number => (format.percent === 'points' ? shifted(fraction, 2) : fraction);
  const numbers = new Float64Array(values.length);
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    const shape = shapeIn(shapes[row]);
    if (shape === Shape.Text) numbers[row] = ofText[value];
    else if (shape === Shape.Percent) numbers[row] = refusesPercent ? Number.NaN : ofPercent(value);
    else if (shape === Shape.Duration) numbers[row] = refusesDuration ? Number.NaN : value;
    else if (needsUnit) numbers[row] = value === 0 ? 0 : Number.NaN;
    else numbers[row] = withMark(value, shape, format.decimal);
  }
  return numbers;
}

export function numberColumn(cells: RawCells, format: NumberFormat): NumberColumn {
  return {
    kind: 'number',
    values: valuesOf(cells, format),
    faultAt: (row) => numberFault(rawText(cells, row), format),
  };
}
