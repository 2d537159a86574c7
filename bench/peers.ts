import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

const PEERS = {
  r: { program: 'Rscript', packages: ['r-quantreg', 'r-conquer', 'r-gamlss', 'r-nanoparquet'] },
  python: { program: 'python', packages: ['python-duckdb', 'pyarrow', 'scikit-learn'] },
};

/** One thread, and OpenBLAS free to choose the best kernels for this processor. */
export const PEER_ENV = {
  ...process.env,
  OPENBLAS_NUM_THREADS: '1',
  OMP_NUM_THREADS: '1',
  OPENBLAS_CORETYPE: undefined,
  OPENBLAS_L2_SIZE: undefined,
};

/** The path of a peer's program, which is installed from conda-forge into .tools/ the first time. */
export function installedPeer(name: keyof typeof PEERS): string {
  const { program, packages } = PEERS[name];
  const prefix = path.resolve(import.meta.dirname, '../.tools', name);
  const file = path.join(prefix, 'bin', program);
  if (fs.existsSync(file)) return file;
  console.error(`Installing ${packages.join(', ')} in .tools/${name} with micromamba.`);
  execFileSync('micromamba', [
    'create',
    '--yes',
    '--quiet',
    '--prefix',
    prefix,
    '--channel',
    'conda-forge',
    ...packages,
  ]);
  return file;
}
