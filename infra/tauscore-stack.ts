import { Stack, type StackProps } from 'aws-cdk-lib';
import type { Bucket, IBucket } from 'aws-cdk-lib/aws-s3';
import type { Construct } from 'constructs';
import type { TauscoreProps } from './props.ts';
import { Tauscore } from './tauscore.ts';

export interface TauscoreStackProps<Store extends IBucket = Bucket> extends StackProps, TauscoreProps<Store> {}

/** Adds the construct to a stack that holds no other, so that its outputs can have plain names. */
export function addSoleTauscore<Store extends IBucket>(stack: Stack, props: TauscoreProps<Store>): Tauscore<Store> {
  const tauscore = new Tauscore(stack, 'Tauscore', props);
  for (const [name, output] of tauscore.outputs) output.overrideLogicalId(name);
  return tauscore;
}

/** The construct in a stack of its own. */
export class TauscoreStack<Store extends IBucket = Bucket> extends Stack {
  readonly tauscore: Tauscore<Store>;

  constructor(scope: Construct, id: string, props: TauscoreStackProps<Store> = {}) {
    super(scope, id, props);
    this.tauscore = addSoleTauscore(this, props);
  }
}
