import type { Arena } from '../numeric/arena.ts';
import { WASM } from '../numeric/residuals.generated.ts';

export const residualKernel = (arena: Arena) => arena.kernel(WASM);
