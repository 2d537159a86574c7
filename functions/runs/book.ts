import { isHidden } from '../../shared/storage/object-store.ts';
import { store } from '../runtime/bucket.ts';
import { bookPrefix } from './layout.ts';

export async function hasBook(portfolio: string): Promise<boolean> {
  for await (const key of store.keys(bookPrefix(portfolio))) if (!isHidden(key)) return true;
  return false;
}
