import { isSideFile } from '../../shared/table/data-files.ts';
import { store } from '../runtime/bucket.ts';
import { bookPrefix } from './layout.ts';

export async function hasBook(portfolio: string): Promise<boolean> {
  for await (const { key } of store.entries(bookPrefix(portfolio))) if (!isSideFile(key)) return true;
  return false;
}
