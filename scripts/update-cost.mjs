// Runs the cloud benchmark with any further arguments, and puts its cost tables at the end of docs/cost.md.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';

const PAGE = 'docs/cost.md';
const HEADING = '## Figures\n';

const command = ['run', '--silent', 'bench', '--', 'cloud', ...process.argv.slice(2)];
const output = execFileSync('npm', command, { encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });
console.log(output);
const [[machine], [tables]] = [/^Seed [^;]*;[^;]*/m.exec(output), /^### Projected cost.*/ms.exec(output)];
const [text] = readFileSync(PAGE, 'utf8').split(HEADING);
writeFileSync(PAGE, `${text}${HEADING}\n${machine}.\n\n${tables}`);
execFileSync('npx', ['biome', 'format', '--write', PAGE]);
