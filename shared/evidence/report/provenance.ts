import { counted } from '../../wording.ts';
import type { Provenance } from '../provenance.ts';
import { type Content, type Html, html } from './html.ts';
import { code, table } from './parts.ts';

export type Setting = readonly [name: string, value: Content];

export const settingsTable = (settings: readonly Setting[]): Html =>
  table(settings, [
    { heading: 'Item', cell: ([name]) => name, text: true },
    { heading: 'Value', cell: ([, value]) => value, text: true },
  ]);

export function provenanceSettings({ date, version, inputs, inputCount, modelHash }: Provenance): Setting[] {
  const files = inputs.map(({ name, size }) => html`<div>${code(name)} (${counted(size, 'byte')})</div>`);
  return [
    ['Date of the run', `${date.slice(0, 10)} ${date.slice(11, 16)} UTC`],
    ['Version', `tauscore ${version}`],
    [
      'Inputs',
      [files, inputCount > inputs.length && `and ${inputCount - inputs.length} more, listed in manifest.json`],
    ],
    ['Hash of the model', code(modelHash)],
  ];
}
