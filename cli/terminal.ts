/** Users' text can hold escape sequences, which a terminal would obey. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n]/gu, '\uFFFD');
}

export function print(lines: readonly string[]): void {
  console.log(printable(lines.join('\n')));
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
