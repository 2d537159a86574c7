import { type RawCells, rawText, Shape } from '../raw-block.ts';
import type { LabelColumn } from '../types.ts';
import type { LabelFormat } from './label-format.ts';
import { usableKey } from './spellings.ts';
import { keyMatcher } from './synonyms.ts';

export function labelColumn(cells: RawCells, format: LabelFormat): LabelColumn {
  const codeOfKey = new Map<string, number>();
  const matched = keyMatcher(format.known);
  function codeOf(text: string): number {
    const written = usableKey(text, format.naIsLabel);
    if (written === undefined) return -1;
    const key = matched(written);
    if (!codeOfKey.has(key)) codeOfKey.set(key, codeOfKey.size);
    return codeOfKey.get(key) as number;
  }

  const { values, shapes, texts } = cells;
  const ofText = Int32Array.from(texts, codeOf);
  const ofNumber = new Map<number, number>();
  const codes = new Int32Array(values.length);
  for (let row = 0; row < codes.length; row++) {
    const shape = shapes.length > 0 ? shapes[row] : Shape.Plain;
    if (shape === Shape.Text) codes[row] = ofText[values[row]];
    else if (shape !== Shape.Plain) codes[row] = codeOf(rawText(cells, row));
    else {
      if (!ofNumber.has(values[row])) ofNumber.set(values[row], codeOf(rawText(cells, row)));
      codes[row] = ofNumber.get(values[row]) as number;
    }
  }

  const keys = [...codeOfKey.keys()];
  const spellings = new Map(format.spellings);
  return {
    kind: 'label',
    codes,
    keys,
    labels: keys.map((key) => spellings.get(key) ?? key),
    faultAt: (row) => ({ value: rawText(cells, row), reason: 'missing' }),
  };
}
