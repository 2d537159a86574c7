import path from 'node:path/posix';
import { crc32 } from 'node:zlib';
import { type UnzipFileInfo, unzipSync } from 'fflate';
import { InputError } from '../../errors.ts';
import { whole } from '../../wording.ts';
import { expandsTooFar, LIMITS } from '../limits.ts';
import { styleKinds } from './number-formats.ts';
import { type SheetContext, type SheetRow, sharedStrings, sheetRows } from './sheet.ts';
import { elementsOf } from './xml.ts';

export interface Sheet {
  readonly name: string;
  rows(): SheetRow[];
}

export const workbookTooLarge = (file: string): InputError =>
  new InputError(
    `${file} is past the limit for workbooks: ${LIMITS.workbookBytes / 2 ** 20} MB or ${LIMITS.expansion} ` +
      `times its size when unpacked, and ${whole(LIMITS.workbookCells)} cells up to the last in each row. ` +
      'Delete any stray cells far from the table, or save the sheet as CSV.',
  );

/** Gives a reader of the archive's parts, by their paths. */
function openArchive(file: string, archive: Buffer): (part: string) => string {
  const entries: UnzipFileInfo[] = [];
  unzipSync(archive, { filter: (entry) => entries.push(entry) < 0 });
  if (!entries.some((entry) => entry.name === 'xl/workbook.xml'))
    throw new InputError(`${file} is a zip archive but not an xlsx workbook. Unpack it, or save it as xlsx or CSV.`);
  const size = entries.reduce((total, entry) => total + entry.originalSize, 0);
  if (size > LIMITS.workbookBytes || expandsTooFar(archive.length, size)) throw workbookTooLarge(file);
  return (part) => {
    const [bytes] = Object.values(
      unzipSync(archive, { filter: ({ name }) => name.toLowerCase() === part.toLowerCase() }),
    );
    if (!bytes) throw new Error(`${part} is missing`);
    // fflate neither checks a part's checksum nor tells it, but a sound part's is somewhere in the archive.
    if (archive.lastIndexOf(new Uint8Array(Uint32Array.of(crc32(bytes)).buffer)) < 0)
      throw new Error(`${part} fails its checksum`);
    return new TextDecoder().decode(bytes);
  };
}

const isOn = (flag?: string): boolean => flag === '1' || flag === 'true';

/** The sheets of cells, without those that hold a chart. Whatever is thrown, by this or by them, is the file's fault. */
export function sheetsOf(file: string, bytes: Uint8Array): Sheet[] {
  const xmlOf = openArchive(file, Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length));
  const workbook = elementsOf(xmlOf('xl/workbook.xml'));
  const named = (wanted: string) => workbook.filter(({ name }) => name === wanted).map((each) => each.attributes);
  const links = elementsOf(xmlOf('xl/_rels/workbook.xml.rels')).map(
    ({ attributes: { Id, Type = '', Target = '' } }) => ({
      id: Id,
      kind: path.basename(Type),
      xml: () => xmlOf(path.resolve('/xl', Target).slice(1)),
    }),
  );
  const partsOf = (wanted: string): string[] => links.filter(({ kind }) => kind === wanted).map(({ xml }) => xml());

  let cells = 0;
  const context: SheetContext = {
    strings: partsOf('sharedStrings').flatMap(sharedStrings),
    styles: partsOf('styles').flatMap(styleKinds),
    firstYear: isOn(named('workbookPr')[0]?.date1904) ? 1904 : 1900,
    awaitsCalculation: isOn(named('calcPr')[0]?.fullCalcOnLoad),
    spend(more) {
      cells += more;
      if (cells > LIMITS.workbookCells) throw workbookTooLarge(file);
    },
  };
  return named('sheet').flatMap(({ name = '', id }) => {
    const link = links.find((each) => each.id === id && each.kind === 'worksheet');
    return link ? { name, rows: () => sheetRows(link.xml(), context) } : [];
  });
}
