import { execFile } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { afterAll, expect, test } from 'vitest';
import { ROLES } from '../../infra/roles.ts';
import { OFFLINE } from '../cloud/emulator/offline.ts';
import { ROOT } from '../cloud/emulator/template.ts';

const app = fs.mkdtempSync(path.join(tmpdir(), 'tauscore-app-'));
afterAll(() => fs.rmSync(app, { recursive: true }));

const inApp = (...names) => path.join(app, ...names);
const readJson = (file) => JSON.parse(fs.readFileSync(file, 'utf8'));
const run = (program, args, env = {}) =>
  promisify(execFile)(program, args, { cwd: app, env: { ...process.env, ...OFFLINE, ...env } });

/** Unpacks the package into the app, beside its peers and nothing else. */
async function install() {
  // Packing the project itself would rebuild dist/ under the other tests.
  const { scripts: _, ...manifest } = readJson(`${ROOT}/package.json`);
  fs.cpSync(`${ROOT}/dist`, inApp('source/dist'), { recursive: true });
  fs.writeFileSync(inApp('source/package.json'), JSON.stringify(manifest));
  const { stdout: tarball } = await run('npm', ['pack', '--offline', '--silent', './source']);
  fs.mkdirSync(inApp('node_modules/tauscore'), { recursive: true });
  await run('tar', ['-xf', tarball.trim(), '-C', 'node_modules/tauscore', '--strip-components=1']);
  for (const peer of [...Object.keys(manifest.peerDependencies), '@types']) {
    fs.symlinkSync(`${ROOT}/node_modules/${peer}`, inApp('node_modules', peer));
  }
}

const [, EXAMPLE] = /```ts\n(.*?)```/s.exec(fs.readFileSync(`${ROOT}/docs/deploy.md`, 'utf8'));

test("the manual's CDK app compiles against the packed package, and its bundles load on their own", async () => {
  await install();
  const wrongProp = `import type { TauscoreProps } from 'tauscore/cdk';
    // @ts-expect-error
    export const props: TauscoreProps = { memorySize: 'large' };`;
  fs.writeFileSync(inApp('app.cts'), EXAMPLE);
  fs.writeFileSync(inApp('types.mts'), wrongProp);
  const options = ['--strict', '--skipLibCheck', '--module', 'nodenext', '--types', 'node'];
  await run(`${ROOT}/node_modules/.bin/tsc`, [...options, 'app.cts', 'types.mts']);

  // The flags that `cdk init` sets. Validation has a test of its own.
  const flags = fs.readFileSync(`${ROOT}/node_modules/aws-cdk-lib/recommended-feature-flags.json`, 'utf8');
  await run(process.execPath, ['app.cjs'], { CDK_OUTDIR: 'cdk.out', CDK_CONTEXT_JSON: flags, CDK_VALIDATION: 'false' });

  fs.rmSync(inApp('node_modules'), { recursive: true });
  const [asset] = fs.readdirSync(inApp('cdk.out')).filter((name) => /^asset\.\w+$/.test(name));
  const script = `for (const name of ${JSON.stringify(Object.keys(ROLES))})
    console.log(typeof (await import('./cdk.out/${asset}/' + name + '.mjs')).handler);`;
  const { stdout } = await run(process.execPath, ['--input-type=module', '-e', script], { BUCKET: 'bucket' });
  expect(stdout.trim().split('\n')).toEqual(Object.keys(ROLES).map(() => 'function'));
});
