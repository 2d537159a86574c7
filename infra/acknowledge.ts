import { Validations } from 'aws-cdk-lib';
import type { IConstruct } from 'constructs';

/** Tells cdk-nag why some of its rules, given by id, do not apply to a construct and all that is in it. */
export function acknowledge(construct: IConstruct, reasons: Readonly<Record<string, string>>): void {
  for (const [id, reason] of Object.entries(reasons)) Validations.of(construct).acknowledge({ id, reason });
}

export const ONE_ROLE_POLICY = {
  'NIST.800.53.R5-IAMNoInlinePolicy': 'The policy is for this one role, and is made and deleted with it.',
};

export const NO_RESERVED_CONCURRENCY = {
  'NIST.800.53.R5-LambdaConcurrency':
    'A new account has no concurrency to reserve. The state machine and the line of drops bound what runs use.',
};
