import { expect, test } from 'vitest';
import { labelKey } from '../../shared/table/schema/spellings.ts';

test('a full stop after a word is ignored, but not one in initials or a code', () => {
  const labels = ['North.', 'Zürich. ', 'n.a.', 'A.', 'B2.'];
  expect(labels.map(labelKey)).toEqual(['north', 'zürich', 'n.a.', 'a.', 'b2.']);
});
