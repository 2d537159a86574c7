import type { RowCounts } from '../../shared/pipeline/contract.ts';
import { records } from '../runtime/bucket.ts';
import { latestKey } from './layout.ts';
import type { DataAge, Origin, ResultKeys } from './run-record.ts';

/** What downstream systems are told of a published run: the event's detail, and the content of latest.json. */
export interface Publication extends Origin {
  /** When the run chose its inputs. */
  readonly asOf: string;
  readonly modelVersion?: string;
  readonly rows: RowCounts;
  readonly data?: DataAge;
  readonly result: ResultKeys;
}

export const readLatest = (portfolio: string): Promise<Publication | undefined> => records.get(latestKey(portfolio));

/** A night that is released or redriven late does not displace a newer one. */
export async function advanceLatest(night: Publication): Promise<void> {
  await records.update<Publication>(latestKey(night.portfolio), (latest) =>
    latest && latest.asOf >= night.asOf ? latest : night,
  );
}
