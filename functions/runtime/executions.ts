import { DescribeExecutionCommand, SFNClient, StartExecutionCommand } from '@aws-sdk/client-sfn';
import { awsClient } from '../../shared/storage/aws-clients.ts';
import { setting } from './settings.ts';

const client = awsClient(SFNClient);

/** Does nothing where an execution of that name is running or has run. */
export async function startExecution(name: string, input: object): Promise<void> {
  const stateMachineArn = setting('STATE_MACHINE_ARN');
  try {
    await client.send(new StartExecutionCommand({ stateMachineArn, name, input: JSON.stringify(input) }));
  } catch (error) {
    if ((error as Error).name !== 'ExecutionAlreadyExists') throw error;
  }
}

const MISHAPS = new Map([
  ['FAILED', 'failed on a fault that outlasted its retries'],
  ['TIMED_OUT', 'ran out of time'],
  ['ABORTED', 'was stopped'],
]);

/** Why an execution ended early, if it did. */
export async function mishapOf(name: string): Promise<string | undefined> {
  const executionArn = `${setting('STATE_MACHINE_ARN').replace(':stateMachine:', ':execution:')}:${name}`;
  try {
    const { status = '', error } = await client.send(new DescribeExecutionCommand({ executionArn }));
    const mishap = MISHAPS.get(status);
    return mishap && `The run ${mishap}${error ? ` (${error})` : ''}. An operator can redrive the execution ${name}.`;
  } catch (error) {
    if ((error as Error).name === 'ExecutionDoesNotExist') return undefined;
    throw error;
  }
}
