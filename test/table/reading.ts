import fs from 'node:fs';
import { expect } from 'vitest';
import { packBlock, unpackBlock } from '../../shared/table/raw-block.ts';
import { inferFormats, profileBlock, typeBlock } from '../../shared/table/schema/formats.ts';
import { planShards, readShard } from '../../shared/table/shards.ts';

export const fixture = (name) => fs.readFileSync(new URL(`fixtures/${name}`, import.meta.url));

/** A store and its files, from contents by path. Lone contents are called drivers.csv. */
export function inputOf(contents) {
  const byPath =
    typeof contents === 'string' || contents instanceof Uint8Array ? { 'drivers.csv': contents } : contents;
  const bytes = new Map(Object.entries(byPath).map(([key, body]) => [key, Buffer.from(body)]));
  const files = [...bytes].map(([key, body]) => ({
    key,
    name: key,
    relativePath: key,
    size: body.length,
    version: 'v1',
  }));
  const store = {
    bytesRead: 0,
    async read(key, { version, range }) {
      if (version !== 'v1') throw new Error('A read was not pinned to the version.');
      const body = new Uint8Array(bytes.get(key).subarray(...range));
      store.bytesRead += body.length;
      return body;
    },
  };
  return { store, files };
}

/** From `km` or `id:id`. */
export const requestsOf = (columns) =>
  columns.map((column) => {
    if (typeof column !== 'string') return column;
    const [name, use = 'either'] = column.split(':');
    return { name, use };
  });

/** Each row's values, with `!reason` for an unusable cell, or in place of a malformed row. */
export function rowsOf(block) {
  function cell(column, row) {
    if (column.kind === 'id') return column.textAt(row);
    const value = column.kind === 'number' ? column.values[row] : column.labels[column.codes[row]];
    return value === undefined || Number.isNaN(value) ? `!${column.faultAt(row).reason}` : value;
  }
  return Array.from({ length: block.rows }, (_, row) =>
    block.malformed.has(row) ? `!${block.malformed.get(row).reason}` : block.columns.map((column) => cell(column, row)),
  );
}

/** Reads as the pipeline does, with everything between the steps passed as JSON or bytes. */
export async function read(contents, columns, { shardRows, maxShards = 200, ...options } = {}) {
  const { store, files } = inputOf(contents);
  const requests = requestsOf(columns);
  const viaJson = (value) => JSON.parse(JSON.stringify(value));
  const shards = viaJson(await planShards(store, files, requests, options, maxShards, shardRows));
  const raws = [];
  for (const shard of shards) {
    for await (const raw of readShard(store, shard, requests, options))
      raws.push(unpackBlock(Buffer.concat(packBlock(raw))));
  }
  const evidence = viaJson(raws.map((raw) => profileBlock(raw, requests)));
  const formats = viaJson(inferFormats(evidence, requests, options, files));
  const blocks = raws.map((raw) => typeBlock(raw, formats));
  return { store, shards, raws, formats, blocks, rows: blocks.flatMap(rowsOf) };
}

export const readRows = async (...args) => (await read(...args)).rows;

/** The values of a column x with these cells. */
export async function readCells(cells, { use = 'either', delimiter = ';', ...options } = {}) {
  const lines = ['x', ...cells].map((cell) => `"${cell}"${delimiter}other\n`);
  return (await readRows(lines.join(''), [`x:${use}`], options)).map(([value]) => value);
}

/** What `rejects.toMatchObject` expects of an InputError. */
export const refusal = (pattern) => ({ name: 'InputError', message: expect.stringMatching(pattern) });
