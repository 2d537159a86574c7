import { isSideFile } from '../../shared/table/data-files.ts';
import { store } from '../runtime/bucket.ts';
import { bookPrefix } from './layout.ts';

export const hasBook = (portfolio: string): Promise<boolean> => hasData(bookPrefix(portfolio));

export async function hasData(folder: string): Promise<boolean> {
  for await (const { key } of store.entries(folder)) if (!isSideFile(key)) return true;
  return false;
}
