import type { Command } from 'commander';
import { examples, somePath, wholeNumber } from '../flags.ts';

type Name = keyof typeof import('../cloud/actions.ts');

/** The AWS SDK is loaded only once one of these commands runs. */
async function act(name: Name, command: Command): Promise<void> {
  // The SDK is bundled, so what its later releases will need of Node is no concern of the user's.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';
  const [actions, { findDeployment, explained }] = await Promise.all([
    import('../cloud/actions.ts'),
    import('../cloud/deployment.ts'),
  ]);
  try {
    await actions[name](await findDeployment(command.optsWithGlobals()), command.args, command.opts());
  } catch (error) {
    throw explained(error);
  }
}

export function addCloudCommand(program: Command): void {
  const cloud = program
    .command('cloud')
    .description('check and operate a stack on AWS')
    .option('--stack <name>', 'the CloudFormation stack', 'Tauscore')
    .option('--construct <id>', 'which one, in a stack that has several')
    .option('--region <region>', "(default: the AWS SDK's)")
    .option('--profile <name>', "(default: the AWS SDK's)")
    .configureHelp({ showGlobalOptions: true })
    .addHelpText(
      'after',
      examples('cloud check', 'cloud runs motor --stack Pricing --profile production', 'cloud help refit'),
    );

  const add = (name: Name, operands: string, description: string): Command => {
    const command = cloud.command(`${name} ${operands}`.trim()).description(description);
    return command.action(() => act(name, command));
  };
  const showing = (...what: Parameters<typeof add>): Command => add(...what).option('--json', 'print JSON');
  const listing = (...what: Parameters<typeof add>): Command =>
    showing(...what).option('--limit <count>', 'the most to list', wholeNumber(1, 100_000), 20);
  const starting = (...what: Parameters<typeof add>): Command =>
    showing(...what).option('--wait', 'until the run ends');
  const choosing = (...what: Parameters<typeof add>): Command =>
    showing(...what)
      .option('--reason <text>', 'kept in the history')
      .option('--pin', 'let no refit replace it (default: when going back)')
      .option('--no-pin', 'let a refit replace it');

  add('check', '', 'try each way in with simulated drivers, and compare with local scores').option(
    '--timeout <seconds>',
    'how long to wait for each run',
    wholeNumber(1, 86_400),
    900,
  );
  listing('runs', '<portfolio-or-run>', "list a portfolio's runs, newest first, or show one run");
  add('get', '<portfolio-or-run>', "download a run's result, or a portfolio's latest night").requiredOption(
    '--out <folder>',
    'where to write it',
    somePath,
  );
  starting('refit', '<portfolio>', 'fit a new model version on the book').option(
    '--key <text>',
    'requests with the same key share one run',
  );
  starting('night', '<portfolio>', 'score the book now, as the schedule does');
  starting('release', '<run>', 'publish a held run as it is');
  starting('redrive', '<run>', 'resume a run, or a release, that a fault ended');
  listing('models', '<portfolio>', 'list model versions, newest first');
  choosing('promote', '<portfolio> <version>', 'make a version current, whether newer or older');
  choosing('rollback', '<portfolio>', 'go back to the version before the current one');
  showing('unpin', '<portfolio>', 'let refits replace the current version again');
  add('score', '<portfolio> <file>', 'score {"drivers": [...]} at once, from a JSON file, or - for standard input');
}
