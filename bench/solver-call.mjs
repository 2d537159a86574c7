// Our side of solver-peer.R. It prints the CPU seconds of the first call in a fresh process, so compilation counts,
// on whichever thread it happens.
import fs from 'node:fs';
import path from 'node:path';
import { fitQuantiles } from '../dist/index.js';

const file = (name) => path.join(process.argv[2], name);
const [x, y, levels] = ['x', 'y', 'levels'].map(
  (name) => new Float64Array(new Uint8Array(fs.readFileSync(file(name))).buffer),
);
const start = process.cpuUsage();
const { coefficients } = fitQuantiles({ x, y, columns: x.length / y.length }, [...levels]);
const { user, system } = process.cpuUsage(start);
console.log((user + system) / 1e6);
fs.writeFileSync(file('planes'), new Float64Array(coefficients.flatMap((plane) => [...plane])));
