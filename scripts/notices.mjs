import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';

/** Gathers the licences of the packages that the bundled files came from, as those licences require. */
export function writeNotices(files, target) {
  const folders = new Set([...files].flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  const packagesByText = new Map();
  for (const folder of [...folders].sort()) {
    const { name, version, license } = JSON.parse(readFileSync(path.join(folder, 'package.json'), 'utf8'));
    const own = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    const text = own.map((file) => readFileSync(path.join(folder, file), 'utf8').trim()).join('\n\n') || license;
    packagesByText.set(text, [...(packagesByText.get(text) ?? []), `${name} ${version}`]);
  }
  const notices = [...packagesByText].map(([text, packages]) => `${packages.join('\n')}\n\n${text}\n`);
  writeFileSync(target, notices.join(`\n${'='.repeat(80)}\n\n`));
}
