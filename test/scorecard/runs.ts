import fs from 'node:fs';
import { scratch } from '../helpers.ts';

export function configFile(config): string {
  const file = scratch('card.json');
  fs.writeFileSync(file, JSON.stringify(config));
  return file;
}
