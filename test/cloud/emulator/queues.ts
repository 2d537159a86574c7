import * as sqs from '@aws-sdk/client-sqs';
import type { Lambdas } from './lambdas.ts';
import { ACCOUNT, REGION } from './offline.ts';
import { OPERATOR, roleOf } from './policies.ts';
import type { Json, Template } from './template.ts';

export const clientOptions = (endpoint: string, role = OPERATOR) => ({
  endpoint,
  region: REGION,
  credentials: { accessKeyId: role, secretAccessKey: 'test' },
});

/** The template's queues, and Lambda's poller, which works under the role of the function that it feeds. */
export class Queues {
  /** How often each message is handed over. */
  deliveries = 1;
  /** The bodies of each batch. */
  readonly batches: string[][] = [];
  private readonly template: Template;
  private readonly endpoint: string;
  private readonly lambdas: Lambdas;
  private readonly stamp: (message: string) => string;
  private readonly mapping: Json;
  private readonly operator: sqs.SQSClient;
  private readonly poller: sqs.SQSClient;

  constructor(template: Template, endpoint: string, lambdas: Lambdas, stamp: (message: string) => string) {
    this.template = template;
    this.endpoint = endpoint;
    this.lambdas = lambdas;
    this.stamp = stamp;
    this.mapping = template.one('AWS::Lambda::EventSourceMapping').properties;
    const client = (role: string) =>
      new sqs.SQSClient({ ...clientOptions(endpoint, role), useQueueUrlAsEndpoint: false });
    this.operator = client(OPERATOR);
    this.poller = client(roleOf(lambdas.find(this.mapping.FunctionName).properties.Role));
  }

  async create(): Promise<void> {
    for (const { name, properties } of this.template.all('AWS::SQS::Queue')) {
      const Attributes = properties.RedrivePolicy && { RedrivePolicy: JSON.stringify(properties.RedrivePolicy) };
      await this.operator.send(new sqs.CreateQueueCommand({ QueueName: name, Attributes }));
    }
  }

  async send(MessageBody: string): Promise<void> {
    const QueueUrl = this.urlOf(this.mapping.EventSourceArn);
    await this.operator.send(new sqs.SendMessageCommand({ QueueUrl, MessageBody }));
  }

  /** Empties the dead-letter queue. */
  async takeDeadLetters(): Promise<string[]> {
    const QueueUrl = this.urlOf(this.template.outputs.DeadLetterQueueArn);
    const { Messages = [] } = await this.operator.send(
      new sqs.ReceiveMessageCommand({ QueueUrl, MaxNumberOfMessages: 10 }),
    );
    await this.operator.send(new sqs.PurgeQueueCommand({ QueueUrl }));
    return Messages.map(({ Body = '' }) => Body);
  }

  /** Hands one batch to the function. False when the queue is empty. */
  async poll(): Promise<boolean> {
    const QueueUrl = this.urlOf(this.mapping.EventSourceArn);
    const MaxNumberOfMessages = this.mapping.BatchSize ?? 10;
    const { Messages = [] } = await this.poller.send(new sqs.ReceiveMessageCommand({ QueueUrl, MaxNumberOfMessages }));
    if (Messages.length === 0) return false;
    const Records = Messages.map(({ MessageId, Body = '' }) => ({
      messageId: MessageId,
      body: Body.startsWith('{') ? this.stamp(Body) : Body,
      eventSource: 'aws:sqs',
    }));
    this.batches.push(Records.map(({ body }) => body));
    const [failed] = await Promise.all(Array.from({ length: this.deliveries }, () => this.failuresOf(Records)));
    for (const { MessageId, ReceiptHandle } of Messages) {
      const message = { QueueUrl, ReceiptHandle };
      if (!failed.includes(MessageId)) await this.poller.send(new sqs.DeleteMessageCommand(message));
      else await this.poller.send(new sqs.ChangeMessageVisibilityCommand({ ...message, VisibilityTimeout: 0 }));
    }
    return true;
  }

  private async failuresOf(Records: Json[]): Promise<(string | undefined)[]> {
    try {
      const { batchItemFailures } = await this.lambdas.invoke(this.mapping.FunctionName, { Records });
      const isHeeded = this.mapping.FunctionResponseTypes?.includes('ReportBatchItemFailures');
      return isHeeded ? batchItemFailures.map(({ itemIdentifier }: Json) => itemIdentifier) : [];
    } catch {
      return Records.map(({ messageId }) => messageId);
    }
  }

  private urlOf(arn: string): string {
    return `${this.endpoint}/${ACCOUNT}/${arn.split(':').at(-1)}`;
  }
}
