import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { SIMULATED_FORMULA } from '../../shared/simulation/simulated-drivers.ts';
import { readJson, readScores, scratch } from '../helpers.ts';

const ROOT = path.resolve(import.meta.dirname, '../..');
const PROJECT = scratch('project');

const inProject = (program, ...args) => execFileSync(program, args, { cwd: PROJECT, encoding: 'utf8' });
const tauscore = (...args) => inProject(path.join(PROJECT, 'node_modules/.bin/tauscore'), ...args);

/** Packs a copy without its scripts, as `prepare` would build again under the other tests. */
function packed(folder) {
  const copy = scratch('package');
  const { scripts: _, ...manifest } = readJson(folder, 'package.json');
  const isOwn = (file) => !/^(node_modules|\.\w+)$/.test(path.relative(folder, file));
  fs.cpSync(folder, copy, { recursive: true, filter: isOwn });
  fs.writeFileSync(path.join(copy, 'package.json'), JSON.stringify(manifest));
  return inProject('npm', 'pack', '--silent', copy).trim();
}

// The dependencies are packed from node_modules too, so that no registry is needed.
beforeAll(() => {
  fs.mkdirSync(PROJECT);
  fs.writeFileSync(path.join(PROJECT, 'package.json'), '{"type": "module"}');
  const names = Object.keys(readJson(ROOT, 'package.json').dependencies);
  const tarballs = [ROOT, ...names.map((name) => path.join(ROOT, 'node_modules', name))].map(packed);
  inProject('npm', 'install', '--offline', '--no-audit', '--no-fund', '--cache', scratch('cache'), ...tarballs);
  tauscore('sample', '--rows', '500', '--out', 'drivers.csv');
  tauscore('run', 'drivers.csv', '--formula', SIMULATED_FORMULA, '--id', 'id', '--threads', '2', '--out', 'result');
});

it('simulates and scores outside the checkout, on worker threads', async () => {
  expect(await readScores(path.join(PROJECT, 'result'))).toHaveLength(500);
  expect(fs.existsSync(path.join(PROJECT, 'result/report.html'))).toBe(true);
  expect(tauscore('--version').trim()).toBe(readJson(ROOT, 'package.json').version);
});

it('serves the library, with types that check', () => {
  const source = `
    import { fitQuantiles, runJob } from 'tauscore';
    import { createScorer } from 'tauscore/scorer';
    const data = { x: new Float64Array([1, 1, 1]), y: new Float64Array([5, 1, 9]), columns: 1 };
    const metrics = await runJob({ task: 'score', inputs: ['drivers.csv'], model: 'result', out: 'again' });
    const model = ${fs.readFileSync(path.join(PROJECT, 'result/model.json'), 'utf8')};
    const [result] = createScorer(model).score([{ Speed_km: 9e4, lnKm: 9, P_urban: 20, P_night: 5, Age: 25, Male: 1 }]);
    // @ts-expect-error A driver may be rejected, so the types must not be any.
    const score = result.score;
    console.log(fitQuantiles(data, [0.5]).coefficients[0][0].toFixed(6), metrics.rows.scored, score);`;
  for (const file of ['use.js', 'use.ts']) fs.writeFileSync(path.join(PROJECT, file), source);
  expect(inProject(process.execPath, 'use.js')).toBe('5.000000 500 99\n');
  const tsc = path.join(ROOT, 'node_modules/.bin/tsc');
  expect(inProject(tsc, '--noEmit', '--strict', '--module', 'nodenext', '--target', 'es2023', 'use.ts')).toBe('');
});
