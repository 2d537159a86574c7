import type { Provenance } from '../evidence/provenance.ts';
import type { Measure } from './book.ts';
import type { Exception } from './exceptions.ts';
import type { ClaimEvidence, Table } from './pricing.ts';

/** The content of a price result's metrics.json. An approved table has none of the evidence from claims. */
export interface PriceMetrics extends Table, Partial<ClaimEvidence> {
  readonly formatVersion: 1;
  readonly task: 'price';
  readonly measure: Measure;
  /** What claims were expected from. With `policies`, each row counts the same. */
  readonly baseline: 'tariff' | 'exposure' | 'policies';
  /** The policy table's columns, by their use. */
  readonly columns: Readonly<Partial<Record<'claims' | 'tariff' | 'exposure' | 'claimAmount' | 'premium', string>>>;
  /** The rows of exceptions.csv, by their kind. */
  readonly exceptions: Readonly<Partial<Record<Exception, number>>>;
  /** The scores were held, so these prices should not be used until that is cleared up. */
  readonly held: boolean;
  readonly warnings: readonly string[];
  readonly provenance: Provenance;
}
