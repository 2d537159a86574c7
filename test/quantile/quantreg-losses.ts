// Rewrites quantreg-losses.json: node test/quantile/quantreg-losses.ts RSCRIPT
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { designOf, KINDS } from '../../bench/designs.ts';

const LEVELS = [0.01, 0.1, 0.37, 0.5, 0.8, 0.86, 0.87, 0.88, 0.99];
const SCRIPT = `a <- as.numeric(commandArgs(TRUE)); f <- file("stdin", "rb")
x <- matrix(readBin(f, "double", a[1] * a[2]), a[1], byrow = TRUE); y <- readBin(f, "double", a[1])
for (tau in a[-(1:2)]) { r <- suppressWarnings(quantreg::rq.fit.fnb(x, y, tau, eps = 1e-10))$residuals; cat(sprintf("%.17g ", sum(r * (tau - (r < 0))))) }`;

const fixtures = KINDS.map((kind, seed) => {
  const [rows, columns] = [6000, kind === 'categories' ? 25 : 5];
  const { x, y } = designOf(kind, rows, columns, seed);
  const input = Buffer.concat([x, y].map(({ buffer }) => Buffer.from(buffer)));
  const losses = execFileSync(
    process.argv[2],
    ['-e', SCRIPT.replaceAll('\n', ';'), ...[rows, columns, ...LEVELS].map(String)],
    { input },
  );
  return { kind, rows, columns, seed, levels: LEVELS, losses: String(losses).trim().split(' ').map(Number) };
});
fs.writeFileSync(new URL('quantreg-losses.json', import.meta.url), JSON.stringify(fixtures));
