// biome-ignore lint/suspicious/noControlCharactersInRegex: fixed-width exports pad with zero bytes.
const INVISIBLE = /[\u0000\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]/g;
/** Most labels are, and normalising costs ten times as much as this test. */
const ONE_ASCII_WORD = /^[!-~]*$/;

/** A text as it is shown: composed, without invisible marks or surrounding spaces. */
export function tidy(text: string): string {
  if (ONE_ASCII_WORD.test(text)) return text;
  return text.replace(INVISIBLE, '').trim().normalize('NFC');
}

/** The same for every spelling of a name that differs only in letter case, spacing or Unicode normal form. */
export function nameKey(text: string): string {
  if (ONE_ASCII_WORD.test(text)) return text.toLowerCase();
  // Through upper case, so that ß meets SS.
  return tidy(text).normalize('NFKC').replace(/\s+/g, ' ').toUpperCase().toLowerCase().normalize('NFC');
}

/** The same too for `Urban Pct`, `urban_pct` and R's `Urban.Pct`. For column names, where nothing closer matches. */
export function looseKey(text: string): string {
  return nameKey(text).replace(/[ _.]+/g, ' ');
}

/** Users' text in a message: quoted, on one line and short. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text);
}
