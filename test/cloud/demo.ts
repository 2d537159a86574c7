import { csv, csvOf, drivers, inMiles, parquet } from './books.ts';
import { EmulatedStack } from './emulator/stack.ts';
import type { Json } from './emulator/template.ts';
import { nextNight, Portfolio } from './portfolio.ts';

console.log('The synthesized stack, on emulators on this machine, with simulated drivers. No AWS account is used.');
const stack = await EmulatedStack.start({ maxConcurrency: '2' });
const motor = new Portfolio(stack, 'motor');

async function show(title: string, action: () => Promise<Json>): Promise<Json> {
  console.log(`\n${title}`);
  const before = stack.lambdas.invocations.length;
  const run = await action();
  const steps = stack.lambdas.invocations.slice(before).filter(({ event }) => event.run);
  const counts = Object.entries(Object.groupBy(steps, ({ name }) => name));
  const line = (label: string, text: string) => console.log(`  ${label.padEnd(8)}${text}`);
  line('run', `${run.id}: ${run.state}`);
  line('steps', counts.map(([name, { length }]) => (length > 1 ? `${name} x${length}` : name)).join(', '));
  if (run.refit) line('model', `${run.refit.version}: ${run.refit.outcome}`);
  if (run.rows) line('rows', `${run.rows.read} read, ${run.rows.rejected} rejected`);
  for (const reason of [...(run.refit?.reasons ?? []), ...(run.reasons ?? [])]) line('reason', reason);
  line('files', `${motor.resultPrefix(run)}: ${(await motor.resultFiles(run)).join(', ')}`);
  if (run.state === 'failed') throw new Error('The run failed.');
  return run;
}

try {
  await motor.configure();
  await motor.upload('portfolio', { 'book.parquet': parquet(9614, 1) });

  const drop = await show('A file is dropped. There is no model yet, so one is fitted on the book first.', () =>
    motor.drop('week 1.csv', csv(500, 2)),
  );
  console.table((await motor.scores(drop)).slice(0, 3), ['id', 'score', 'observed', 'score_low', 'score_high']);

  await show('The schedule fires.', async () => {
    await stack.fireSchedule(nextNight());
    return (await motor.runs())[0];
  });

  await motor.upload('portfolio', { 'new-business.csv': csv(2000, 3) });
  await show('The book has grown: POST /portfolios/motor/refits', () => motor.refit());

  const held = await show('A feed switches to miles.', () =>
    motor.drop('week 2.csv', csvOf(inMiles(drivers(2000, 4)))),
  );
  await show('Someone publishes it anyway: POST /runs/{id}/release', async () => {
    await stack.request(`POST /runs/${held.id}/release`);
    return motor.status(held.id);
  });

  console.log('\nOne driver, at once: POST /portfolios/motor/scores');
  const { body } = await stack.request('POST /portfolios/motor/scores', { body: { drivers: drivers(1, 5) } });
  console.dir(body, { depth: null });
} finally {
  await stack.stop();
}
