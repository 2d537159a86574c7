// What the solver is held to. Nothing here shares code with it.

export function lossOf({ x, y, columns, weights }, coefficients, level) {
  let loss = 0;
  for (let i = 0; i < y.length; i++) {
    let residual = y[i];
    for (let j = 0; j < columns; j++) residual -= x[i * columns + j] * coefficients[j];
    loss += (weights?.[i] ?? 1) * residual * (level - Number(residual < 0));
  }
  return loss;
}

/** Gaussian elimination. Undefined for a singular matrix. */
function solve(matrix, target) {
  const rows = matrix.map((row, i) => [...row, target[i]]);
  for (let k = 0; k < rows.length; k++) {
    const best = rows.reduce((found, row, i) => (i > k && Math.abs(row[k]) > Math.abs(rows[found][k]) ? i : found), k);
    if (Math.abs(rows[best][k]) < 1e-9) return undefined;
    [rows[k], rows[best]] = [rows[best], rows[k]];
    for (let i = 0; i < rows.length; i++) {
      const factor = i === k ? 0 : rows[i][k] / rows[k][k];
      rows[i] = rows[i].map((value, j) => value - factor * rows[k][j]);
    }
  }
  return rows.map((row, k) => row.at(-1) / row[k]);
}

function* subsets(count, size, from = 0) {
  if (size === 0) yield [];
  else for (let i = from; i < count; i++) for (const rest of subsets(count, size - 1, i + 1)) yield [i, ...rest];
}

const rowOf = ({ x, columns }, i) => [...x.subarray(i * columns, (i + 1) * columns)];

/** At each level, the least loss of any plane through as many rows as there are columns. Infinite if there is none. */
export function bruteForceLosses(design, levels) {
  const planes = [...subsets(design.y.length, design.columns)].map((rows) =>
    solve(
      rows.map((i) => rowOf(design, i)),
      rows.map((i) => design.y[i]),
    ),
  );
  return levels.map((level) => Math.min(...planes.filter(Boolean).map((plane) => lossOf(design, plane, level))));
}

/** Without ties, a plane is optimal if and only if these, one for each row on it, are all from 0 to 1. */
export function dualValues(design, coefficients, level) {
  const { x, y, columns } = design;
  const residuals = y.map((value, i) => coefficients.reduce((rest, b, j) => rest - b * x[i * columns + j], value));
  const nearest = Math.abs(residuals.map(Math.abs).sort()[columns - 1]);
  const onPlane = [];
  const pull = Array(columns).fill(0);
  residuals.forEach((residual, i) => {
    const isOn = Math.abs(residual) <= nearest;
    if (isOn) onPlane.push(i);
    for (let j = 0; j < columns; j++) pull[j] += (level - Number(residual < 0 && !isOn)) * x[i * columns + j];
  });
  return {
    offPlane: nearest,
    duals: solve(
      pull.map((_, j) => onPlane.map((i) => x[i * columns + j])),
      pull,
    ),
  };
}
