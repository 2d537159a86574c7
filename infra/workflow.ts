import { Duration } from 'aws-cdk-lib';
import * as sfn from 'aws-cdk-lib/aws-stepfunctions';
import { LambdaInvoke, type LambdaInvokeProps } from 'aws-cdk-lib/aws-stepfunctions-tasks';
import { Construct } from 'constructs';
import { PHASES, type Stage, TASK_LISTS } from '../shared/pipeline/stages.ts';
import { acknowledge, ONE_ROLE_POLICY } from './acknowledge.ts';
import type { Lambdas } from './lambdas.ts';
import { type FunctionName, ROLES } from './roles.ts';

const { Condition, JsonPath } = sfn;

const BAD_INPUT = 'InputError';
const BACKOFF = { backoffRate: 2, maxDelay: Duration.minutes(2), jitterStrategy: sfn.JitterType.FULL };

// The first rule that matches decides.
const RETRIES: sfn.RetryProps[] = [
  { errors: [BAD_INPUT], maxAttempts: 0 },
  // Throttling lasts as long as other runs fill the account's concurrency, and waiting is free.
  { errors: ['Lambda.TooManyRequestsException'], interval: Duration.seconds(2), maxAttempts: 40, ...BACKOFF },
  // A new bucket settles within 15 minutes, and these waits add up to about 25.
  { errors: ['NotYetReadable'], interval: Duration.seconds(10), maxAttempts: 28, ...BACKOFF },
  { errors: [sfn.Errors.ALL], interval: Duration.seconds(5), maxAttempts: 5, ...BACKOFF },
];

const PASS = { run: JsonPath.stringAt('$.run'), work: JsonPath.stringAt('$.work') };

type Paths = Pick<LambdaInvokeProps, 'resultPath'>;

/**
 * The state machine. Its state is `{run, work, task}` and the steps' lists; all else lives in the bucket.
 * Only bad input is caught. A fault ends the execution where it struck, so that a redrive resumes there.
 */
export class Workflow extends Construct {
  readonly stateMachine: sfn.StateMachine;
  private readonly lambdas: Lambdas;
  private readonly maxConcurrency: number;
  private readonly refuse: LambdaInvoke;

  constructor(scope: Construct, id: string, lambdas: Lambdas, maxConcurrency: number) {
    super(scope, id);
    this.lambdas = lambdas;
    this.maxConcurrency = maxConcurrency;
    this.refuse = this.invoke('refuse', {});
    this.stateMachine = new sfn.StateMachine(this, 'StateMachine', {
      definitionBody: sfn.DefinitionBody.fromChainable(this.define()),
      timeout: Duration.hours(20),
    });
    acknowledge(this.stateMachine, {
      ...ONE_ROLE_POLICY,
      'AwsSolutions-SF1': 'A Standard machine keeps its full history, and each step has its own logs.',
      'AwsSolutions-SF2': 'The history already times every step; tracing would need a grant on "*".',
      'AwsSolutions-IAM5': "CDK's grant to invoke a function covers that function's versions too.",
    });
  }

  private define(): sfn.IChainable {
    const isTask = (task: string): sfn.Condition => Condition.stringEquals('$.task', task);
    const again = Condition.booleanEquals('$.again', true);
    const choice = (id: string): sfn.Choice => new sfn.Choice(this, id);

    const prepare = this.step('prepare', {});
    const register = this.step('register', {});
    const deliver = this.step('deliver');
    const registerOrDeliver = choice('Only scoring?').when(isTask('score'), deliver).otherwise(register);
    const pipeline = PHASES.reduceRight<sfn.IChainable>((rest, { name, skippedBy, stages }) => {
      const phase = this.inOrder(stages, rest);
      return skippedBy ? choice(`Skip ${name}?`).when(isTask(skippedBy), rest).otherwise(phase) : phase;
    }, registerOrDeliver);
    prepare.next(pipeline);
    register.next(choice('Score next?').when(again, prepare).otherwise(deliver));

    const refused = new sfn.Fail(this, 'Refused', { error: BAD_INPUT, cause: "See error.json in the run's results." });
    this.refuse.next(choice('Score anyway?').when(again, prepare).otherwise(refused));
    return choice('Released?').when(Condition.isPresent('$.release'), deliver).otherwise(prepare);
  }

  private invoke(name: FunctionName, paths: Paths): LambdaInvoke {
    const task = new LambdaInvoke(this, name, {
      lambdaFunction: this.lambdas[name],
      payloadResponseOnly: true,
      retryOnServiceExceptions: false,
      taskTimeout: sfn.Timeout.duration(Duration.seconds(ROLES[name].seconds + 30)),
      ...paths,
    });
    for (const retry of RETRIES) task.addRetry(retry);
    return task;
  }

  private guard<State extends LambdaInvoke | sfn.Map>(state: State): State {
    state.addCatch(this.refuse, { errors: [BAD_INPUT], resultPath: JsonPath.DISCARD });
    return state;
  }

  /** With `{}` for paths, the function's result replaces the state. */
  private step(name: FunctionName, paths: Paths = { resultPath: JsonPath.DISCARD }): LambdaInvoke {
    return this.guard(this.invoke(name, paths));
  }

  private inOrder(stages: readonly Stage[], rest: sfn.IChainable): sfn.IChainable {
    const states = stages.map((stage) => this.stage(stage));
    return stages.reduceRight<sfn.IChainable>((next, { backTo }, k) => {
      if (!backTo) return states[k].next(next);
      const earlier = states[stages.findIndex(({ step }) => step === backTo.step)];
      const loop = new sfn.Choice(this, `Back to ${backTo.step}?`).when(
        Condition.isPresent(`$.${backTo.after}[0]`),
        earlier,
      );
      return states[k].next(loop.otherwise(next));
    }, rest);
  }

  private stage({ step, each, lists }: Stage): LambdaInvoke | sfn.Map {
    if (!each) return this.step(step, lists && { resultPath: `$.${lists}` });
    const fields = TASK_LISTS[each].map((field) => [field, JsonPath.stringAt(`$$.Map.Item.Value.${field}`)]);
    const map = new sfn.Map(this, `Each ${step}`, {
      itemsPath: `$.${each}`,
      itemSelector: { ...PASS, ...Object.fromEntries(fields) },
      maxConcurrency: this.maxConcurrency,
      resultPath: JsonPath.DISCARD,
    });
    return this.guard(map.itemProcessor(this.invoke(step, {})));
  }
}
