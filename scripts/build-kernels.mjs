// Compiles each AssemblyScript file in kernels/ to a module in shared/numeric that holds its WebAssembly bytes.
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';

const root = path.resolve(import.meta.dirname, '..');
const FLAGS = ['-O3', '--noAssert', '--runtime', 'stub', '--enable', 'simd', '--importMemory', '--use', 'abort='];

const modified = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

async function compile(source) {
  const { default: asc } = await import('assemblyscript/asc');
  let binary;
  const { error, stderr } = await asc.main(['kernel.ts', '--outFile', 'kernel.wasm', ...FLAGS], {
    readFile: (name) => (name === 'kernel.ts' ? readFileSync(source, 'utf8') : null),
    writeFile: (_, bytes) => {
      binary = bytes;
    },
  });
  if (error) throw new Error(`${source} does not compile:\n${stderr}`);
  return Buffer.from(binary).toString('base64');
}

for (const name of readdirSync(path.join(root, 'kernels')).filter((file) => file.endsWith('.ts'))) {
  const source = path.join(root, 'kernels', name);
  const target = path.join(root, 'shared/numeric', name.replace(/\.ts$/, '.generated.ts'));
  if (modified(target) > Math.max(modified(source), modified(import.meta.filename))) continue;
  writeFileSync(target, `// Built from kernels/${name}.\nexport const WASM: string = '${await compile(source)}';\n`);
}
