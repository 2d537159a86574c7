import { type Answer, type Call, errorAnswer, jsonAnswer } from './calls.ts';
import type { Json } from './template.ts';

/** Glue's tables, by `database.table`. */
export class Catalog {
  readonly tables = new Map<string, Json>();

  serve(call: Call): Answer {
    const { DatabaseName, TableInput, Name = TableInput.Name, VersionId } = call.input;
    const name = `${DatabaseName}.${Name}`;
    const Table = this.tables.get(name);
    if (call.operation === 'CreateTable' && Table) return errorAnswer(call, 400, 'AlreadyExistsException');
    if (call.operation !== 'CreateTable' && !Table) return errorAnswer(call, 400, 'EntityNotFoundException');
    if (VersionId && VersionId !== Table.VersionId) return errorAnswer(call, 400, 'ConcurrentModificationException');
    if (TableInput) this.tables.set(name, { ...TableInput, VersionId: String(Number(Table?.VersionId ?? 0) + 1) });
    if (call.operation === 'DeleteTable') this.tables.delete(name);
    return jsonAnswer(call.operation === 'GetTable' ? { Table } : {});
  }
}
