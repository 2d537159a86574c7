import { nameKey } from '../names.ts';
import { type RawCells, rawText, Shape } from '../raw-block.ts';
import type { Fault, NumberColumn } from '../types.ts';
import type { NumberFormat } from './number-format.ts';
import { isMissingNumber, writtenNumber } from './spellings.ts';

/** NaN where the cell's mark does not fit the column's. */
function withMark(value: number, shape: number, mark: NumberFormat['decimal']): number {
  if (shape === Shape.Plain) return value;
  if (shape === Shape.Point) return mark === 'comma' ? Number.NaN : value;
  if (shape === Shape.Comma) return mark === 'comma' ? value : Number.NaN;
  if (shape === Shape.UnsureComma && !mark) return Number.NaN;
  return (shape === Shape.UnsureComma) === (mark === 'comma') ? value : Math.round(value * 1000);
}

/** Moves the decimal point, since dividing by 100 can land beside the double that 0.4293 names. */
function hundredth(value: number): number {
  const [digits, exponent] = value.toExponential().split('e');
  return Number(`${digits}e${Number(exponent) - 2}`);
}

/** NaN where the text is unusable. */
export function textValue(text: string, format: NumberFormat): number {
  const number = writtenNumber(text);
  if (!number || (number.value !== 0 && format.strayUnits.includes(number.unit))) return Number.NaN;
  const value = withMark(number.value, number.shape, format.decimal);
  return number.unit === '%' && format.percent === 'fraction' ? hundredth(value) : value;
}

function reasonFor(text: string, format: NumberFormat): string {
  if (isMissingNumber(nameKey(text))) return 'missing';
  const number = writtenNumber(text);
  if (!number) return 'not a number';
  if (format.strayUnits.includes(number.unit)) return 'percent or currency sign differs from the rest of the column';
  return format.decimal === 'comma' ? 'not written with a decimal comma' : 'not written with a decimal point';
}

export const numberFault = (value: string, format: NumberFormat): Fault => ({
  value,
  reason: reasonFor(value, format),
});

function valuesOf({ values, shapes, texts }: RawCells, format: NumberFormat): Float64Array {
  const needsSign = format.strayUnits.includes('');
  if (shapes.length === 0 && !needsSign) return values;
  const ofText = Float64Array.from(texts, (text) => textValue(text, format));
  const numbers = new Float64Array(values.length);
  for (let row = 0; row < values.length; row++) {
    if (shapes[row] === Shape.Text) numbers[row] = ofText[values[row]];
    else if (needsSign) numbers[row] = values[row] === 0 ? 0 : Number.NaN;
    else numbers[row] = withMark(values[row], shapes[row], format.decimal);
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
