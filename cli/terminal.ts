/** Escape codes, line breaks and marks that reverse text. Users' text can hold them, and a terminal would obey. */
const CONTROLS = /[\p{Cc}\p{Zl}\p{Zp}\u202a-\u202e\u2066-\u2069]/gu;

export const printable = (lines: readonly string[]): string =>
  lines.map((line) => line.replace(CONTROLS, '\uFFFD')).join('\n');

export function print(lines: readonly string[]): void {
  console.log(printable(lines));
}

/** JSON escapes only some controls by itself. */
export function printJson(value: unknown, indent = 2): void {
  const escaped = (sign: string): string => `\\u${sign.charCodeAt(0).toString(16).padStart(4, '0')}`;
  console.log(JSON.stringify(value, null, indent).replace(CONTROLS, (sign) => (sign === '\n' ? sign : escaped(sign))));
}

/** Shows what `work` reports, on a terminal only. */
export async function withProgress<Result>(
  work: (onProgress?: (text: string) => void) => Promise<Result>,
): Promise<Result> {
  if (!process.stderr.isTTY) return work();
  const spinner = (await import('yocto-spinner')).default({ text: 'Starting', handleSignals: false }).start();
  const stop = (): void => void spinner.stop();
  process.on('exit', stop);
  try {
    return await work((text) => {
      spinner.text = text;
    });
  } finally {
    process.off('exit', stop);
    stop();
  }
}

/** Rows of cells in aligned columns: the first to the left, the others to the right. */
export function aligned(rows: readonly (readonly string[])[]): string[] {
  const widths = rows[0].map((_, k) => Math.max(...rows.map((row) => row[k].length)));
  return rows.map(
    (row) => `  ${row.map((cell, k) => (k === 0 ? cell.padEnd(widths[k]) : cell.padStart(widths[k]))).join('  ')}`,
  );
}
