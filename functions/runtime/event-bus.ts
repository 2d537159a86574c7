import { EventBridgeClient, PutEventsCommand } from '@aws-sdk/client-eventbridge';
import { awsClient } from '../../shared/storage/aws-clients.ts';
import { setting } from './settings.ts';

const client = awsClient(EventBridgeClient);

export async function announce(DetailType: string, detail: object): Promise<void> {
  const entry = { EventBusName: setting('EVENT_BUS_ARN'), Source: 'tauscore', DetailType };
  const sent = await client.send(new PutEventsCommand({ Entries: [{ ...entry, Detail: JSON.stringify(detail) }] }));
  // PutEvents answers 200 even when it has dropped the entry.
  if (sent.FailedEntryCount) throw new Error(`EventBridge refused the event: ${sent.Entries?.[0]?.ErrorCode}.`);
}
