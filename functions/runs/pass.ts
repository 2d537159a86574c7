import * as z from 'zod';
import type { PlanInput } from '../../shared/pipeline/contract.ts';
import { type ObjectStore, readJson } from '../../shared/storage/object-store.ts';
import { records, store } from '../runtime/bucket.ts';
import { listingKey, passKey } from './layout.ts';

/** One trip through the pipeline. A run that has to fit on the book before it scores makes two. */
export interface Pass {
  readonly plan: PlanInput;
  /** When it chose its inputs, which is what orders refits and nights. */
  readonly startedAt: string;
  /** The model that was current then. */
  readonly current?: string;
  /** Nobody asked for this fit: there was no model to score with. */
  readonly firstModel: boolean;
}

export const PassInput = z.object({ run: z.string(), work: z.string() });
export type PassInput = z.infer<typeof PassInput>;

export const readPass = (work: string): Promise<Pass> => readJson<Pass>(store, passKey(work));

/** Lists each folder once for a pass. An attempt that was given up for lost may yet finish, and must plan the same files. */
export const listingOnce = (work: string): ObjectStore => ({
  ...store,
  async list(folder) {
    const objects = await store.list(folder);
    return objects.length === 0 ? objects : records.getOrCreate(listingKey(work, folder), () => objects);
  },
});
