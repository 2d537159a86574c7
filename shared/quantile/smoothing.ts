import type { Objective } from './objective.ts';
import { onceFor } from './once-for.ts';
import { residualKernel } from './residual-kernel.ts';
import type { Rows } from './rows.ts';
import type { Guess } from './solution.ts';

/** With few columns, pivots are cheap and there are few to save. */
const stepsFor = (columns: number): number => Math.min(1 + Math.floor(Math.sqrt(columns)), 8);

/** The memory of the kernel's `Descent`. */
const descentOf = onceFor(({ arena, columns }: Rows) => {
  const vectors = Array.from({ length: 4 }, () => arena.floats(columns));
  const fields = arena.allocate(Uint32Array, vectors.length);
  const [linear, point, gradient, best] = vectors;
  fields.values.set(vectors.map(({ pointer }) => pointer));
  return { pointer: fields.pointer, linear, point, gradient, best };
});

/**
 * Improves a guess by Barzilai-Borwein steps on the loss with each kink rounded off over a distance of `width`.
 * With many columns a step costs far less than the pivots that it saves. It only chooses where the simplex starts.
 */
export function smoothed(rows: Rows, { linear }: Objective, start: Guess, width: number): Guess {
  const descent = descentOf(rows);
  const { perturbation } = start;
  descent.linear.values.set(linear);
  descent.point.values.set(start.point);
  descent.gradient.values.fill(0);
  residualKernel(rows.arena).smooth(
    rows.pointer,
    rows.count,
    descent.pointer,
    stepsFor(rows.columns),
    perturbation,
    width,
  );
  return { point: descent.best.values.slice(), perturbation };
}
