import * as z from 'zod';
import type { PlanInput } from '../../shared/pipeline/contract.ts';
import { readJson } from '../../shared/storage/object-store.ts';
import { store } from '../runtime/bucket.ts';
import { passKey } from './layout.ts';

/** One trip through the pipeline. A run that has to fit on the book before it scores makes two. */
export interface Pass {
  readonly plan: PlanInput;
  /** When it chose its inputs, which is what orders refits and nights. */
  readonly startedAt: string;
  /** The model that was current then, or that a drop borrowed for want of one. */
  readonly current?: string;
  /** Nobody asked for this fit: there was no model to score with. */
  readonly firstModel: boolean;
  /** For a drop with no current model: see `basisOf`. */
  readonly basis?: string;
  /** The input, where it is a folder that must have its marker. */
  readonly markedFolder?: string;
}

export const PassInput = z.object({ run: z.string(), work: z.string() });
export type PassInput = z.infer<typeof PassInput>;

export const readPass = (work: string): Promise<Pass> => readJson<Pass>(store, passKey(work));
