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
  const grants = new Map<string, Json[]>([[OPERATOR, [{ Action: '*', Resource: '*' }]]]);
  for (const { id } of template.all('AWS::IAM::Role')) {
    const policies = template.all('AWS::IAM::Policy').filter(({ properties }) => properties.Roles.includes(id));
    grants.set(
      id,
      statementsOf(policies).filter(({ Effect }) => Effect === 'Allow'),
    );
  }
  return (role, need) =>
    !denials.some((denial) => applies(denial, need)) && (grants.get(role) ?? []).some((grant) => applies(grant, need));
}

/** The logical id of the role whose ARN a property holds. */
export const roleOf = (arn: string): string => arn.slice(arn.lastIndexOf(':') + 1);
