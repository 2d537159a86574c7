// Our side of solver-peer.R. It times the first call in a fresh process, so compilation is counted.
import fs from 'node:fs';
import path from 'node:path';
import { fitQuantiles } from '../dist/index.js';

const file = (name) => path.join(process.argv[2], name);
const [x, y, levels] = ['x', 'y', 'levels'].map(
  (name) => new Float64Array(new Uint8Array(fs.readFileSync(file(name))).buffer),
);
const start = performance.now();
const { coefficients } = fitQuantiles({ x, y, columns: x.length / y.length }, [...levels]);
console.log((performance.now() - start) / 1000);
fs.writeFileSync(file('planes'), new Float64Array(coefficients.flatMap((plane) => [...plane])));
