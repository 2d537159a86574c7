// Compiles each AssemblyScript file in kernels/ to a module in shared/numeric that holds its WebAssembly bytes,
// typed with the signatures of its functions.
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';

const root = path.resolve(import.meta.dirname, '..');
const kernels = path.join(root, 'kernels');
const FLAGS = ['-O3', '--noAssert', '--runtime', 'stub', '--enable', 'simd', '--importMemory', '--use', 'abort='];

const modified = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** V8 does not inline WebAssembly functions, and the formatter cannot read `@inline`, so helpers are marked here. */
function sourceOf(name) {
  const file = path.join(kernels, name);
  if (!existsSync(file)) return null;
  return readFileSync(file, 'utf8').replace(
    name.includes('parts') ? /^(export )?function /gm : /^function /gm,
    '@inline $&',
  );
}

async function compile(name) {
  const { default: asc } = await import('assemblyscript/asc');
  let binary;
  const { error, stderr } = await asc.main([name, '--outFile', 'kernel.wasm', ...FLAGS], {
    readFile: sourceOf,
    writeFile: (_, bytes) => {
      binary = bytes;
    },
  });
  if (error) throw new Error(`kernels/${name} does not compile:\n${stderr}`);
  return Buffer.from(binary).toString('base64');
}

const TYPES = { i32: 'number', u32: 'number', f32: 'number', f64: 'number', bool: 'boolean', void: 'void' };

/** Any other type is an address, which TypeScript then keeps apart from a count or a value. */
const typeOf = (type) => TYPES[type.trim()] ?? 'Pointer';

function signaturesOf(name) {
  const source = readFileSync(path.join(kernels, name), 'utf8').replace(/\/\*[\s\S]*?\*\/|\/\/.*/g, '');
  return [...source.matchAll(/^export function (\w+)\(([^)]*)\): (\w+)/gm)].map(([, own, parameters, result]) => {
    const typed = [...parameters.matchAll(/(\w+): (\w+)/g)].map(([, key, type]) => `${key}: ${typeOf(type)}`);
    // WebAssembly returns a truth value as 0 or 1.
    return `  ${own}(${typed.join(', ')}): ${result === 'bool' ? '0 | 1' : typeOf(result)};`;
  });
}

async function moduleOf(name) {
  const signatures = signaturesOf(name).join('\n');
  return `// Built from kernels/${name}.
import type { KernelCode${signatures.includes('Pointer') ? ', Pointer' : ''} } from './arena.ts';

export interface Kernel {
${signatures}
}

export const WASM = '${await compile(name)}' as KernelCode<Kernel>;
`;
}

const sources = readdirSync(kernels, { recursive: true }).map((name) => path.join(kernels, name));
const changedAt = Math.max(...[import.meta.filename, ...sources].map(modified));
for (const name of readdirSync(kernels).filter((file) => file.endsWith('.ts'))) {
  const target = path.join(root, 'shared/numeric', name.replace(/\.ts$/, '.generated.ts'));
  if (modified(target) > changedAt) continue;
  writeFileSync(target, await moduleOf(name));
}
