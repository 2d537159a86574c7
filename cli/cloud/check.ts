import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { DeleteTableCommand, GetTableCommand, type GetTableRequest, GlueClient } from '@aws-sdk/client-glue';
import * as layout from '../../functions/runs/layout.ts';
import { CHECK_PREFIX, tableOf } from '../../functions/runs/names.ts';
import { dropId } from '../../functions/runs/run-id.ts';
import type { Run } from '../../functions/runs/run-record.ts';
import { InputError } from '../../shared/errors.ts';
import { awsClient } from '../../shared/storage/aws-clients.ts';
import { readJson, writeJson } from '../../shared/storage/object-store.ts';
import { NotYetReadable } from '../../shared/storage/s3-store.ts';
import { print } from '../terminal.ts';
import { callApi } from './api-client.ts';
import { compared, makeReference, type Reference, type Score, scoresIn } from './check-reference.ts';
import { type Deployment, explained } from './deployment.ts';
import { latestRun } from './download.ts';
import { endOf, startNight, startRefit } from './runs.ts';

interface Trial extends Deployment, Reference {
  readonly portfolio: string;
  /** How long one run may take. */
  readonly seconds: number;
}

/** Says what it saw, or throws. */
type Part = (trial: Trial) => Promise<string>;

const DROP = 'drop.csv';
const BAD_FILE = 'bad-file.csv';
const INSTANT_DRIVERS = 100;

function must(holds: unknown, otherwise: string): asserts holds {
  if (!holds) throw new InputError(otherwise);
}

async function succeeded(trial: Trial, id: string): Promise<Run> {
  const run = await endOf(trial, id, trial.seconds);
  must(run.state === 'succeeded', `${id} is ${run.state}. ${run.reasons?.join(' ')}`);
  return run;
}

async function versionOf({ bucket }: Trial, key: string): Promise<string> {
  const version = (await bucket.head(key))?.version;
  must(version && version !== 'null', 'The bucket is not versioned, so no run can pin its input.');
  return version;
}

async function runOfDrop(trial: Trial, file: string): Promise<string> {
  const key = layout.incomingPrefix(trial.portfolio) + file;
  return dropId(trial.portfolio, key, await versionOf(trial, key));
}

const glueOf = ({ clientOptions }: Trial): GlueClient => awsClient(GlueClient, clientOptions);
const tableIn = ({ outputs, portfolio }: Trial): GetTableRequest => ({
  DatabaseName: outputs.AthenaDatabase,
  Name: tableOf(portfolio),
});

const upload: Part = async (trial) => {
  const { bucket, portfolio } = trial;
  const book = `${layout.bookPrefix(portfolio)}book.parquet`;
  await writeJson(bucket, layout.configKey(portfolio), trial.config);
  await bucket.write(book, trial.book);
  await versionOf(trial, book);
  return `a config and a book are in the versioned bucket ${trial.outputs.Bucket}`;
};

const refit: Part = async (trial) => {
  const { refit } = await succeeded(trial, await startRefit(trial, trial.portfolio));
  must(refit?.outcome === 'promoted', `Its model was not promoted. ${refit?.reasons.join(' ')}`);
  return `version ${refit.version} passed the gate and became current`;
};

const drop: Part = async (trial) => {
  // Both at once, so that one has to wait its turn.
  const files = { [DROP]: trial.drop, [BAD_FILE]: 'id,colour\nA,red\n' };
  for (const [name, body] of Object.entries(files))
    await trial.bucket.write(layout.incomingPrefix(trial.portfolio) + name, body);
  const { id } = await succeeded(trial, await runOfDrop(trial, DROP));
  return compared(await scoresIn(trial.bucket, layout.resultPrefix(id)), trial.dropScores);
};

const badFile: Part = async (trial) => {
  const { id, state, reasons = [] } = await endOf(trial, await runOfDrop(trial, BAD_FILE), trial.seconds);
  must(
    state === 'failed' && reasons[0].includes('has no column'),
    `It was not refused: ${id} is ${state}. ${reasons.join(' ')}`,
  );
  await readJson(trial.bucket, layout.errorKey(id));
  return 'refused, with its reason in error.json';
};

const night: Part = async (trial) => {
  const { id } = await succeeded(trial, await startNight(trial, trial.portfolio));
  must((await latestRun(trial.bucket, trial.portfolio)) === id, 'latest.json names another run.');
  return compared(await scoresIn(trial.bucket, layout.resultPrefix(id)), trial.bookScores);
};

const athena: Part = async (trial) => {
  const scores = `${layout.resultPrefix(await latestRun(trial.bucket, trial.portfolio))}scores/`;
  const { Table } = await glueOf(trial).send(new GetTableCommand(tableIn(trial)));
  must(Table?.StorageDescriptor?.Location?.endsWith(scores), "The table does not point at the night's scores.");
  return `a table in ${trial.outputs.AthenaDatabase} points at the night's scores`;
};

const instant: Part = async (trial) => {
  const call = { path: { name: trial.portfolio }, body: { drivers: trial.drivers.slice(0, INSTANT_DRIVERS) } };
  const { results } = await callApi<{ results: Score[] }>(trial, 'POST /portfolios/{name}/scores', call);
  return compared(results, trial.bookScores.slice(0, INSTANT_DRIVERS));
};

const cleanUp: Part = async (trial) => {
  const { bucket, portfolio, outputs } = trial;
  await bucket.remove(layout.configKey(portfolio));
  for (const prefix of [layout.bookPrefix, layout.incomingPrefix, layout.resultsPrefix]) {
    for await (const { key } of bucket.entries(prefix(portfolio))) await bucket.remove(key);
  }
  if (outputs.AthenaDatabase) {
    await glueOf(trial)
      .send(new DeleteTableCommand(tableIn(trial)))
      .catch((error) => {
        if (error.name !== 'EntityNotFoundException') throw error;
      });
  }
  return 'its config, inputs and results are deleted; its model version and run records stay';
};

/** The check follows a deployment closely, and a new bucket may hide an object for a while. */
async function patiently(part: Part, trial: Trial): Promise<string> {
  const deadline = Date.now() + 1000 * trial.seconds;
  for (;;) {
    try {
      return await part(trial);
    } catch (error) {
      if (!(error instanceof NotYetReadable) || Date.now() > deadline) throw error;
      await sleep(1000);
    }
  }
}

/** Tries each way into a deployment with simulated drivers, in a portfolio of its own. */
export async function check(deployment: Deployment, _: string[], { timeout }: { timeout: number }): Promise<void> {
  const portfolio = CHECK_PREFIX + randomBytes(4).toString('hex');
  print([`Checking with simulated drivers, in the portfolio ${portfolio}.`]);
  const trial: Trial = { ...deployment, ...(await makeReference()), portfolio, seconds: timeout };
  const failures: string[] = [];

  async function passes(name: string, part: Part): Promise<boolean> {
    const report = (verdict: string, text: string): void => print([`  ${verdict.padEnd(8)}${name.padEnd(15)}${text}`]);
    try {
      report('passed', await patiently(part, trial));
    } catch (error) {
      report('FAILED', (explained(error) as Error).message);
      failures.push(name);
    }
    return !failures.includes(name);
  }

  const isUploaded = await passes('Upload', upload);
  if (isUploaded) {
    await passes('Refit', refit);
    await passes('Drop', drop);
    await passes('Bad file', badFile);
    if ((await passes('Night', night)) && trial.outputs.AthenaDatabase) await passes('Athena', athena);
    await passes('Instant score', instant);
  }
  await passes('Clean-up', cleanUp);
  if (isUploaded) {
    print([
      `The bad file should raise the alarm ${trial.outputs.FailedRunsAlarm} within ten minutes, and send the email`,
      `"tauscore: a run of ${portfolio} failed". If neither comes, confirm your subscription to the alarm topic.`,
      'The schedule was not tried: the alarm MissedNight clears after its first night.',
    ]);
  }
  must(failures.length === 0, `The check failed: ${failures.join(', ')}.`);
  print(['The check passed.']);
}
