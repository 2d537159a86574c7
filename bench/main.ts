import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { Argument, Command } from 'commander';
import { benchCommands, benchCountsAndThreads, benchEvidence, benchJob, benchJobKinds } from './job.ts';
import { installedPeer } from './peers.ts';
import { benchGrowth, benchSteps } from './scale.ts';
import type { Setting } from './setting.ts';
import { benchKinds, benchSolver, benchWide } from './solver.ts';

const PARTS: Record<string, (setting: Setting) => unknown> = {
  solver: benchSolver,
  wide: benchWide,
  truth: async (setting) => (await import('./truth.ts')).benchTruth(setting),
  job: benchJob,
  'counts-threads': benchCountsAndThreads,
  fleet: async (setting) => (await import('./fleet.ts')).benchFleet(setting),
  evidence: benchEvidence,
  kinds: benchKinds,
  'job-kinds': benchJobKinds,
  commands: benchCommands,
  scorer: async (setting) => (await import('./scorer.ts')).benchScorer(setting),
  cloud: async ({ seed }) => (await import('./cloud.ts')).benchCloud(seed),
  synth: async ({ seed, python }) => (await import('./synth.ts')).benchSynth(seed, python()),
  pricing: async (setting) => (await import('./pricing.ts')).benchPricing(setting),
  growth: benchGrowth,
  steps: benchSteps,
};

const program = new Command('npm run bench --')
  .description('Times tauscore beside its peers on simulated data, and prints Markdown tables.')
  .addArgument(new Argument('[parts...]', 'all of them, if none is named').choices(Object.keys(PARTS)))
  .option('--seed <number>', 'of the data', '1')
  .option(
    '--rscript <path>',
    'an Rscript with quantreg, conquer, gamlss and nanoparquet (default: installed in .tools/)',
  )
  .option('--python <path>', 'a Python with scikit-learn, pyarrow and duckdb (default: installed in .tools/)')
  .parse();
const flags = program.opts<{ seed: string; rscript?: string; python?: string }>();
if (!/^\d+$/.test(flags.seed)) program.error('--seed must be a whole number.');

const setting: Setting = {
  seed: Number(flags.seed),
  folder: fs.mkdtempSync(path.join(os.tmpdir(), 'tauscore-bench-')),
  rscript: () => flags.rscript ?? installedPeer('r'),
  python: () => flags.python ?? installedPeer('python'),
};
console.log(
  `Seed ${setting.seed}; ${os.availableParallelism()} cores of ${os.cpus()[0].model}; Node ${process.version}.`,
);
try {
  for (const name of program.args.length > 0 ? program.args : Object.keys(PARTS)) await PARTS[name](setting);
} finally {
  fs.rmSync(setting.folder, { recursive: true });
}
