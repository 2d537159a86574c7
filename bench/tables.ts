export type Row = readonly (string | number)[];

/** Prints Markdown, each row as soon as it is measured. */
export function printTable(title: string, header: Row, rows: Iterable<Row>): void {
  const print = (row: Row): void => console.log(`| ${row.join(' | ')} |`);
  console.log(`\n### ${title}\n`);
  print(header);
  print(header.map(() => '---'));
  for (const row of rows) print(row);
}

export const seconds = (value: number): string => `${Number(value.toPrecision(3))} s`;
export const times = (ratio: number): string => `${ratio.toFixed(ratio < 3 ? 2 : 1)}x`;
