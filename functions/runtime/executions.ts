import {
  DescribeExecutionCommand,
  type DescribeExecutionOutput,
  RedriveExecutionCommand,
  SFNClient,
  StartExecutionCommand,
} from '@aws-sdk/client-sfn';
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

const arnOf = (name: string): string =>
  `${setting('STATE_MACHINE_ARN').replace(':stateMachine:', ':execution:')}:${name}`;

export async function findExecution(name: string): Promise<DescribeExecutionOutput | undefined> {
  try {
    return await client.send(new DescribeExecutionCommand({ executionArn: arnOf(name) }));
  } catch (error) {
    if ((error as Error).name === 'ExecutionDoesNotExist') return undefined;
    throw error;
  }
}

/** Resumes an execution at the state where it ended. Gives the time, by Step Functions' clock. */
export async function redriveExecution(name: string): Promise<Date | undefined> {
  return (await client.send(new RedriveExecutionCommand({ executionArn: arnOf(name) }))).redriveDate;
}
