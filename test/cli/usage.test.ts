import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { parseOptions } from '../../shared/config/options.ts';
import { CLI, drivers, FORMULA, readJson, readScores, scratch, tauscore, writeCsv } from '../helpers.ts';

const BOOK = writeCsv(drivers(300));
const MODEL = scratch('model');
const RUN = ['run', BOOK, '--formula', FORMULA];

function written(name, content) {
  const file = scratch(name);
  fs.writeFileSync(file, content);
  return file;
}

beforeAll(() => {
  tauscore('fit', BOOK, '--formula', FORMULA, '--id', 'driver', '--out', MODEL);
});

it('gives help with examples for every command, which use only its own flags', () => {
  const { status, stdout } = tauscore('--help');
  const commands = [...stdout.matchAll(/^ {2}(\w+) \[options\]/gm)].map(([, name]) => name);
  expect(status).toBe(0);
  expect(commands).toEqual(expect.arrayContaining(['run', 'fit', 'score', 'compare', 'sample']));
  for (const command of commands) {
    const [reference, examples] = tauscore(command, '--help').stdout.split('Examples:');
    expect(examples).toContain(`tauscore ${command} `);
    for (const [flag] of examples.matchAll(/--[\w-]+/g)) expect(reference).toContain(`  ${flag} `);
  }
});

it('reads a config, lets flags override it, and scores with the same file', async () => {
  const options = { formula: FORMULA, id: 'driver', anchors: [0.01, 0.5, 0.99], scoreRule: 'paper', format: 'csv' };
  const config = written('motor.json', `\uFEFF${JSON.stringify(options)}`);
  const [out, again] = [scratch(), scratch()];
  expect(tauscore('run', BOOK, '--config', config, '--score-rule', 'midrank', '--out', out).status).toBe(0);
  expect(readJson(out, 'model.json')).toMatchObject({ anchors: [1, 50, 99], options: { scoreRule: 'midrank' } });
  expect(tauscore('score', BOOK, '--config', config, '--model', out, '--out', again).status).toBe(0);
  expect(await readScores(again)).toEqual(await readScores(out));
});

it.each([
  ['a missing input', ['run', 'absent.csv', '--formula', FORMULA], 'absent.csv does not exist'],
  ['an empty argument', ['run', '', '--formula', FORMULA], 'An input is empty'],
  ['an empty file', ['run', written('empty.csv', ''), '--formula', FORMULA], 'empty.csv is empty'],
  ['a header alone', ['run', written('top.csv', 'speeding,km\n'), '--formula', 'speeding ~ km'], 'no data rows'],
  ['an empty folder', ['run', path.dirname(scratch()), '--formula', FORMULA], 'holds no data files'],
  ['a cut Parquet file', ['run', written('cut.parquet', 'PAR1\0\0\0\0\0\0\0\0'), '--formula', FORMULA], 'cut.parquet'],
  ['no formula', ['run', BOOK], 'A formula is needed'],
  ['a misspelt column', ['run', BOOK, '--formula', 'speeding ~ urbn'], 'no column "urbn". Did you mean "urban"?'],
  ['a misspelt flag', [...RUN, '--anchor', '13'], 'Did you mean --anchors?'],
  ['a bad value', [...RUN, '--format', 'xls'], '--format is not valid: expected one of "parquet", "csv".'],
  ['a missing config', [...RUN, '--config', 'absent.json'], 'absent.json does not exist'],
  ['a folder as config', [...RUN, '--config', MODEL], `--config ${MODEL} is a folder`],
  ['a broken config', [...RUN, '--config', written('c.json', '{"id":')], 'c.json is not valid JSON'],
  ['a list as config', [...RUN, '--config', written('c.json', '[]')], 'must hold a JSON object'],
  ['an unknown key', [...RUN, '--config', written('c.json', '{"__proto__":{}}')], 'unknown key "__proto__"'],
  ['a damaged model', ['score', BOOK, '--model', written('model.json', '{"format')], 'model.json is damaged'],
  ['a newer model', ['score', BOOK, '--model', written('model.json', '{"formatVersion":9}')], 'a newer tauscore'],
  ['a bad count', ['score', BOOK, '--model', MODEL, '--previous-rows', 'many'], 'Give a whole number'],
  ["a file without the model's column", ['score', writeCsv([{ km: 1 }]), '--model', MODEL], 'no column "speeding"'],
  ['a sample of no known format', ['sample'], 'must end in .parquet or .csv'],
])('exits 2 with one plain message, and writes nothing, for %s', (_, args, message) => {
  const out = scratch();
  const { status, stdout, stderr } = tauscore(...args, '--out', out);
  expect(stderr).toContain(message);
  expect(stderr).not.toMatch(/^\s+at |Error:/m);
  expect(stderr.trimEnd().split('\n').length).toBeLessThanOrEqual(2);
  expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
  expect(fs.existsSync(out)).toBe(false);
});

it('wants two models to compare', () => {
  expect(tauscore('compare', BOOK, '--model', MODEL)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('Give --model twice'),
  });
});

describe('options', () => {
  it.each([
    [{ anchors: '100' }, '--anchors "100" needs a count from 2 to 99'],
    [{ anchors: '0.1,0.5,0.99' }, 'must include 0.01 and 0.99'],
    [{ anchors: '0.01,0.555,0.99' }, 'is not made of the levels'],
    [{ scoreRule: 'best' }, '--score-rule is not valid'],
    [{ threads: '0' }, '--threads is not valid: expected a whole number from 1 to 1024.'],
    [{ threads: 'all' }, '--threads is not valid: expected a whole number from 1 to 1024.'],
    [{ id: ' ' }, "--id is not valid: expected a column's name."],
    [{ quantiles: '0.123,x' }, /^--quantiles is not valid: expected one of the levels [^\n]*$/],
    [{ exposure: 'years' }, 'so give that too'],
    [{ score_rule: 'paper' }, 'unknown key "score_rule". Did you mean "scoreRule"?'],
    [{ hold: { drifts: 5 } }, 'Did you mean "drift"?'],
    [{ gate: { movement: -1 } }, "The config's gate.movement is not valid: expected percentage points"],
    [{ format: 1, evidence: 2 }, /--format is not valid.*\n--evidence is not valid/],
  ])('refuses %j', (options, message) => {
    expect(() => parseOptions(options)).toThrow(message);
  });
});

describe('the closing summary', () => {
  const spoilt = (blanks) =>
    writeCsv(
      drivers(300).map((driver, i) => ({
        ...driver,
        ...(i < blanks ? { km: '' } : i < blanks + 2 ? { urban: 'lots' } : {}),
      })),
    );
  const summaryOf = (file, ...flags) =>
    tauscore('run', file, '--formula', FORMULA, ...flags, '--out', scratch()).stdout;

  it('counts the rows, groups rejections by reason, and says where the files are', () => {
    const summary = summaryOf(spoilt(3));
    expect(summary).toMatch(
      /^Scored 295 of 300 rows, and rejected 5, in .* s\.\nScores: \d+% from 1 to 25, .*\nRun on .* by tauscore .*, from .*drivers.csv, with model \w{16}\.\n\nRejected rows:\n.*\n.*\n\nMethod: auto, .*\nAnchors: \d+, at .*\nInterpolation error: /,
    );
    expect(summary).toContain('Rejected rows:\n  - 3: km: missing\n  - 2: urban: not a number\n');
    expect(summary).toMatch(
      /In .*out.: scores\/, rejected.csv, model.json, coefficients.csv, metrics.json, report.html\n$/,
    );
    expect(summary).not.toContain('MANY');
  });

  it('is loud when many rows go', () => {
    expect(summaryOf(spoilt(88))).toContain(
      'MANY ROWS WERE REJECTED: 90 of 300 (30%) have no score. 88 went for one reason: km: missing.',
    );
  });

  it('names a report only where one was written', () => {
    expect(tauscore('score', BOOK, '--model', MODEL, '--evidence', 'off', '--out', scratch()).stdout).toMatch(
      /metrics.json\n$/,
    );
  });

  it("keeps users' text from controlling the terminal", () => {
    const file = writeCsv(drivers(300).map((driver, i) => ({ ...driver, region: i ? driver.region : '\u001b[2Jx' })));
    const summary = summaryOf(file, '--method', 'plain');
    expect(summary).toContain('[2Jx');
    expect(summary).not.toContain('\u001b');
  });
});

it.each([
  [['run', '--help'], 0],
  [['run', '--no-such-flag'], 2],
])('keeps its exit status when nobody reads what %j prints', async (args, status) => {
  const child = spawn(process.execPath, [CLI, ...args]);
  child.stdout.destroy();
  child.stderr.destroy();
  expect((await once(child, 'exit'))[0]).toBe(status);
});
