import { REGION } from './offline.ts';
import type { Json, Template } from './template.ts';

/** One permission that a call needs. */
export interface Need {
  readonly action: string;
  readonly resource: string;
  /** IAM's condition keys. */
  readonly context?: Record<string, string | undefined>;
}

const listOf = (value: Json): string[] => [value].flat();

function isLike(pattern: string, text: string): boolean {
  const parts = pattern.split('*').map((part) => part.replace(/[^\w]/g, '\\$&'));
  return new RegExp(`^${parts.join('.*')}$`, 's').test(text);
}

const OPERATORS: Record<string, (expected: string, actual: string | undefined) => boolean> = {
  StringLike: (expected, actual) => actual !== undefined && isLike(expected, actual),
  ArnLike: (expected, actual) => actual !== undefined && isLike(expected, actual),
  StringEquals: (expected, actual) => expected === actual,
  Bool: (expected, actual) => expected === actual,
  Null: (expected, actual) => expected === String(actual === undefined),
};

function applies({ Action, Resource, Condition = {} }: Json, { action, resource, context }: Need): boolean {
  // Loopback stands in for TLS.
  const values: Need['context'] = { 'aws:SecureTransport': 'true', ...context };
  return (
    listOf(Action).some((pattern) => isLike(pattern, action)) &&
    listOf(Resource).some((pattern) => isLike(pattern, resource)) &&
    Object.entries<Json>(Condition).every(([operator, keys]) =>
      Object.entries(keys).every(([key, expected]) =>
        listOf(expected).some((one) => OPERATORS[operator](one, values[key])),
      ),
    )
  );
}

export const OPERATOR = 'operator';

/** IAM as far as the template uses it: a role's own statements, and the denials in resource policies. */
export function authorizer(template: Template): (role: string, need: Need) => boolean {
  const statementsOf = (policies: { properties: Json }[]) =>
    policies.flatMap(({ properties }) => properties.PolicyDocument.Statement);
  const denials = statementsOf(
    ['AWS::S3::BucketPolicy', 'AWS::SQS::QueuePolicy', 'AWS::SNS::TopicPolicy'].flatMap(template.all),
  ).filter(({ Effect }) => Effect === 'Deny');
  const own = new Map<string, Json[]>([[OPERATOR, [{ Effect: 'Allow', Action: '*', Resource: '*' }]]]);
  for (const { id } of template.all('AWS::IAM::Role')) {
    own.set(
      id,
      statementsOf(template.all('AWS::IAM::Policy').filter(({ properties }) => properties.Roles.includes(id))),
    );
  }
  return (role, need) => {
    const statements = [...denials, ...(own.get(role) ?? [])].filter((statement) => applies(statement, need));
    return statements.length > 0 && statements.every(({ Effect }) => Effect === 'Allow');
  };
}

/** Whether the template's key admits a service that calls it under its own name. */
export function keyAdmits(template: Template, service: string, need: Omit<Need, 'resource'>): boolean {
  const { arn, properties } = template.one('AWS::KMS::Key');
  return properties.KeyPolicy.Statement.some(
    (statement: Json) =>
      listOf(statement.Principal.Service).includes(service) && applies(statement, { ...need, resource: arn }),
  );
}

const KEY_USES: Record<string, string[]> = {
  's3 GetObject': ['Decrypt'],
  // For the checksum.
  's3 HeadObject': ['Decrypt'],
  's3 PutObject': ['GenerateDataKey'],
  's3 CopyObject': ['Decrypt', 'GenerateDataKey'],
  's3 CreateMultipartUpload': ['Decrypt', 'GenerateDataKey'],
  's3 UploadPart': ['Decrypt'],
  's3 CompleteMultipartUpload': ['Decrypt'],
  'sqs ReceiveMessage': ['Decrypt'],
  'sns Publish': ['Decrypt', 'GenerateDataKey'],
  'logs PutLogEvents': ['Decrypt', 'GenerateDataKey'],
};

/** What a service asks of the stack's key, if it has one, in the name of its caller. */
export function keyNeeds(template: Template, service: string, operation: string): Need[] {
  const context = { 'kms:ViaService': `${service}.${REGION}.amazonaws.com` };
  const actions = KEY_USES[`${service} ${operation}`] ?? [];
  return template
    .all('AWS::KMS::Key')
    .flatMap(({ arn }) => actions.map((action) => ({ action: `kms:${action}`, resource: arn, context })));
}

/** The logical id of the role whose ARN a property holds. */
export const roleOf = (arn: string): string => arn.slice(arn.lastIndexOf(':') + 1);
