import { StateMachine } from 'aws-local-stepfunctions';
import { type Answer, type Call, errorAnswer, jsonAnswer } from './calls.ts';
import { interpret, newUsage, type Usage } from './interpreter.ts';
import { type Lambdas, namedError } from './lambdas.ts';
import { type Need, roleOf } from './policies.ts';
import type { Json, Resource, Template } from './template.ts';

export interface Execution extends Usage {
  readonly name: string;
  readonly input: string;
  status: 'RUNNING' | 'SUCCEEDED' | 'FAILED';
  error?: string;
  cause?: string;
  /** In seconds, as on the wire. */
  stopDate?: number;
  redriveDate?: number;
  /** Settles once it has ended and the rules have heard of it. */
  done?: Promise<void>;
}

const matches = (pattern: Json, value: Json): boolean =>
  Array.isArray(pattern)
    ? pattern.includes(value)
    : Object.keys(pattern).every((key) => matches(pattern[key], value?.[key]));

/** Step Functions' API over the template's state machine, and the EventBridge rules that listen to it. */
export class Executions {
  readonly byName = new Map<string, Execution>();
  private readonly template: Template;
  private readonly machine: Resource;
  private readonly definition: Json;
  private readonly lambdas: Lambdas;
  private readonly permits: (role: string, need: Need) => boolean;

  constructor(template: Template, lambdas: Lambdas, permits: (role: string, need: Need) => boolean) {
    this.template = template;
    this.machine = template.one('AWS::StepFunctions::StateMachine');
    this.definition = JSON.parse(this.machine.properties.DefinitionString);
    this.lambdas = lambdas;
    this.permits = permits;
    new StateMachine(this.definition);
  }

  serve(call: Call): Answer {
    if (call.operation === 'StartExecution') return this.start(call);
    const execution = [...this.byName.values()].find(({ name }) => this.arnOf(name) === call.input.executionArn);
    if (!execution) return errorAnswer(call, 400, 'ExecutionDoesNotExist');
    const { status, error, cause, stopDate, redriveDate, resumeAt } = execution;
    const isRedrivable = status === 'FAILED' && resumeAt;
    if (call.operation === 'DescribeExecution') {
      const redriveStatus = isRedrivable ? 'REDRIVABLE' : 'NOT_REDRIVABLE';
      return jsonAnswer({ status, error, cause, stopDate, redriveDate, redriveStatus });
    }
    if (!isRedrivable) return errorAnswer(call, 400, 'ExecutionNotRedrivable');
    execution.redriveDate = Date.now() / 1000;
    execution.done = this.run(execution, resumeAt.name, resumeAt.input);
    return jsonAnswer({ redriveDate: execution.redriveDate });
  }

  /** Does what the rules on a timer do when it goes off. */
  async fireTimers(): Promise<void> {
    const event = { source: 'aws.events', 'detail-type': 'Scheduled Event', detail: {} };
    await this.notify(({ ScheduleExpression }) => ScheduleExpression, event);
  }

  private arnOf(name: string): string {
    return `${this.machine.arn.replace(':stateMachine:', ':execution:')}:${name}`;
  }

  private start(call: Call): Answer {
    const { name, input } = call.input;
    if (!/^[\w-]{1,80}$/.test(name)) return errorAnswer(call, 400, 'InvalidName');
    const earlier = this.byName.get(name);
    if (earlier && (earlier.status !== 'RUNNING' || earlier.input !== input)) {
      return errorAnswer(call, 400, 'ExecutionAlreadyExists');
    }
    if (!earlier) {
      const execution: Execution = { name, input, status: 'RUNNING', ...newUsage() };
      this.byName.set(name, execution);
      execution.done = this.run(execution, this.definition.StartAt, JSON.parse(input));
    }
    return jsonAnswer({ executionArn: this.arnOf(name), startDate: Date.now() / 1000 });
  }

  private async run(execution: Execution, StartAt: string, input: Json): Promise<void> {
    const role = roleOf(this.machine.properties.RoleArn);
    const invoke = async (resource: string, event: Json) => {
      if (!this.permits(role, { action: 'lambda:InvokeFunction', resource })) throw namedError('States.Permissions');
      return this.lambdas.invoke(resource, event).catch((error) => {
        execution.cause = error.message;
        throw error;
      });
    };
    Object.assign(execution, { status: 'RUNNING', error: undefined, stopDate: undefined });
    execution.error = await interpret({ ...this.definition, StartAt }, input, invoke, execution);
    execution.status = execution.error ? 'FAILED' : 'SUCCEEDED';
    execution.stopDate = Date.now() / 1000;
    await this.report(execution);
  }

  private async report({ name, status, input }: Execution): Promise<void> {
    const detail = { executionArn: this.arnOf(name), stateMachineArn: this.machine.arn, name, status, input };
    const event = { source: 'aws.states', 'detail-type': 'Step Functions Execution Status Change', detail };
    await this.notify(({ EventPattern }) => EventPattern && matches(EventPattern, event), event);
  }

  private async notify(hears: (rule: Json) => boolean, event: Json): Promise<void> {
    for (const { properties } of this.template.all('AWS::Events::Rule')) {
      if (!hears(properties)) continue;
      for (const { Arn } of properties.Targets) await this.lambdas.invokeAsync(Arn, event);
    }
  }
}
