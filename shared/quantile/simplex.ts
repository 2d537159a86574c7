import type { Arena, Pointer } from '../numeric/arena.ts';
import { norm } from '../numeric/vectors.ts';
import { WASM } from '../numeric/walk.generated.ts';
import type { Objective } from './objective.ts';
import { onceFor } from './once-for.ts';
import type { Rows } from './rows.ts';
import { type Guess, isContradicted, lessPerturbed, type Solution } from './solution.ts';

const [SINGULAR, UNBOUNDED, OPTIMAL] = [-2, -1, 0];

/**
 * The exact minimum over a few rows, or undefined if there is none. A simplex method with steepest-edge pricing that
 * passes many vertices in one step, after Barrodale and Roberts (1973). Its steps are in kernels/walk.ts.
 */
export function simplex(rows: Rows, { linear, flatness }: Objective, start: Guess): Solution | undefined {
  const { begin, descend, finish } = rows.arena.kernel(WASM);
  const space = spaceFor(rows);
  const walk = space.layOut();
  space.linear.values.set(linear);
  space.point.values.set(start.point);
  let { perturbation } = start;
  if (!begin(walk, perturbation)) return undefined;
  const mostPivots = 1000 + 200 * rows.columns + 5 * rows.count;
  for (;;) {
    const outcome = descend(walk, flatness, perturbation, mostPivots);
    if (outcome === UNBOUNDED) return undefined;
    if (outcome === SINGULAR) throw new Error('The simplex reached a singular basis.');
    if (outcome !== OPTIMAL)
      throw new Error(`The simplex did not finish in ${mostPivots} pivots on ${rows.count} rows.`);
    const magnification = finish(walk);
    const [point, vertex] = [space.point.values.slice(), space.vertex.values.slice()];
    const solution = { point, vertex, perturbation, rounding: Number.EPSILON * norm(vertex) * magnification };
    if (!isContradicted(rows, solution)) return solution;
    perturbation = lessPerturbed(solution).perturbation;
  }
}

/** What grows with the rows is shared, as one walk ends before the next begins. */
const roomIn = onceFor((arena: Arena) => ({ breakpoints: arena.floats(0), order: arena.allocate(Int32Array, 0) }));

/** The memory of the kernel's `Walk`, `Basis` and `Keys`, whose fields are listed here in their order. */
const spaceFor = onceFor((rows: Rows) => {
  const { arena, columns } = rows;
  const [size, categories] = [rows.x.width, rows.indicators.length];
  const floats = (length: number): Pointer => arena.floats(length).pointer;
  const integers = (length: number): Pointer => arena.allocate(Int32Array, length).pointer;
  const [walk, basis, keys] = [22, 10, 4].map((words) => arena.allocate(Uint32Array, words));
  const [linear, point, vertex] = [columns, columns, columns].map((length) => arena.floats(length));
  const [keyRows, starts] = [categories, categories + 1].map(integers);
  const edges = floats((size + 3) * size);
  const basisFields = [
    rows.pointer,
    keys.pointer,
    integers(size),
    edges,
    ...[size, size, size, size].map(floats),
    size,
  ];
  const walkFields = [
    ...[rows, basis, linear, point, vertex].map(({ pointer }) => pointer),
    ...[columns, columns].map(floats),
    ...[size, categories].map(integers),
  ];
  basis.values.set(basisFields);

  function layOut(): Pointer {
    const room = roomIn(arena);
    if (room.order.length < rows.count) {
      room.order = arena.allocate(Int32Array, 2 * rows.count);
      room.breakpoints = arena.floats(3 * room.order.length);
    }
    keys.values.set([rows.pointer, keyRows, room.order.pointer, starts]);
    walk.values.set([...walkFields, room.breakpoints.pointer, rows.count]);
    return walk.pointer;
  }
  return { linear, point, vertex, layOut };
});
