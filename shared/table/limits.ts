/** Input past one of these is refused. docs/input.md lists them. */
export const LIMITS = {
  cellLength: 1024,
  lineLength: 2 ** 20,
  categories: 50_000,
  rowGroupRows: 2 ** 26,
  pageValues: 2 ** 24,
  pageBytes: 2 ** 28,
  footerBytes: 2 ** 26,
  workbookBytes: 2 ** 28,
  workbookCells: 2 ** 25,
  /** How many times its own size a compressed file may unpack to, once past `freeExpansionBytes`. */
  expansion: 200,
  freeExpansionBytes: 2 ** 25,
} as const;

export function expandsTooFar(packedBytes: number, unpackedBytes: number): boolean {
  return unpackedBytes > Math.max(LIMITS.freeExpansionBytes, LIMITS.expansion * packedBytes);
}
