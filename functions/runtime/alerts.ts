import { PublishCommand, SNSClient } from '@aws-sdk/client-sns';
import { awsClient } from '../../shared/storage/aws-clients.ts';
import { setting } from './settings.ts';

const client = awsClient(SNSClient);

/** Tells the alarm topic. It may go out by email, so it must hold no driver's data. SNS allows 99 characters of subject. */
export async function alert(subject: string, lines: readonly string[]): Promise<void> {
  const message = { Subject: `tauscore: ${subject}`, Message: lines.join('\n') };
  await client.send(new PublishCommand({ TopicArn: setting('ALARM_TOPIC_ARN'), ...message }));
}
