import type { Arena, Kernel } from '../numeric/arena.ts';
import { WASM } from '../numeric/residuals.generated.ts';

export const residualKernel = (arena: Arena) =>
  arena.kernel<Kernel<'isContradicted' | 'soften' | 'addMoments' | 'sift' | 'kernelWeights'>>(WASM);
