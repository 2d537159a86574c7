import fs from 'node:fs';
import path from 'node:path';
import { encodeTable } from '../../shared/table/write.ts';
import { scratch } from '../helpers.ts';

/** Files of the given sizes, which hold the book in order. */
export function writeBook(book, sizes = [book.length], format = 'parquet') {
  const folder = scratch('book');
  fs.mkdirSync(folder);
  let first = 0;
  sizes.forEach((size, k) => {
    const part = book.slice(first, first + size);
    const column = (name) => ({
      name,
      values:
        typeof part[0][name] === 'string' ? part.map((row) => row[name]) : Float64Array.from(part, (row) => row[name]),
    });
    fs.writeFileSync(path.join(folder, `part-${k}.${format}`), encodeTable(Object.keys(part[0]).map(column), format));
    first += size;
  });
  return folder;
}
