import type { Encoding } from '../../model/encoding/encoding.ts';
import { filterShard, RowFilter } from '../sample/row-filter.ts';
import type { Survey } from './surveyor.ts';

/** Stores the training rows again, without those that are past an encoding's limits. */
export const TAMING_SURVEY: Survey<Encoding, void> = {
  name: 'taming',
  async answer({ run, job, shards }, encoding) {
    const space = run.ofModel(job.model, 'tame');
    for (const shard of shards) await filterShard(run, job.schema, shard, [new RowFilter(space, job, encoding)]);
  },
};
