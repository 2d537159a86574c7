import { Stack } from 'aws-cdk-lib';
import { PolicyStatement, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { Subscription, SubscriptionProtocol, Topic } from 'aws-cdk-lib/aws-sns';
import type { Construct } from 'constructs';
import type { Settings } from './props.ts';

/** It carries no driver's data. Without a key it is not encrypted, as CloudWatch cannot publish under AWS's own. */
export function createAlarmTopic(scope: Construct, { alarmEmail: email, encryptionKey }: Settings): Topic {
  const topic = new Topic(scope, 'Alarms', { enforceSSL: true, masterKey: encryptionKey });
  // The TLS rule replaces the default policy, which is what would have let CloudWatch in.
  topic.addToResourcePolicy(
    new PolicyStatement({
      principals: [new ServicePrincipal('cloudwatch.amazonaws.com')],
      actions: ['sns:Publish'],
      resources: [topic.topicArn],
      conditions: { StringEquals: { 'aws:SourceAccount': Stack.of(scope).account } },
    }),
  );
  if (email) new Subscription(topic, 'Email', { topic, protocol: SubscriptionProtocol.EMAIL, endpoint: email });
  return topic;
}
