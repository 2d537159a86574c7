import fs from 'node:fs';
import { type Command, InvalidArgumentError } from 'commander';
import { flagOf, Options } from '../shared/config/options.ts';
import { InputError } from '../shared/errors.ts';
import { ReadOptions } from '../shared/table/read-options.ts';

type Key = keyof Options;

export const READ_FLAGS = Object.keys(ReadOptions.shape) as (keyof ReadOptions)[];
export const MODEL_FLAGS: readonly Key[] = [
  'formula',
  'id',
  'weights',
  'method',
  'anchors',
  'interpolation',
  'scoreRule',
];
export const REPORT_FLAGS: readonly Key[] = [
  'format',
  'quantiles',
  'groups',
  'protected',
  'claims',
  'exposure',
  'evidence',
];

const VALUE_NAMES: Partial<Record<Key, string>> = {
  formula: 'formula',
  id: 'column',
  weights: 'column',
  claims: 'column',
  exposure: 'column',
  groups: 'columns',
  protected: 'columns',
  quantiles: 'levels',
  threads: 'count',
  sheet: 'name',
};

function addOptionFlag(command: Command, key: Key): void {
  command.option(`${flagOf(key)} <${VALUE_NAMES[key] ?? 'choice'}>`, Options.shape[key].description);
}

/** A flag for each of some options, and `--config`. Their values are checked with the config's, by one schema. */
export function addOptionFlags(command: Command, keys: readonly Key[]): Command {
  for (const key of keys) addOptionFlag(command, key);
  return command.option('--config <file>', 'the same options as JSON, in camel case; flags take precedence', somePath);
}

/** The flags that settle what a file leaves open, for a command that takes no config. */
export function addReadFlags(command: Command): Command {
  for (const key of READ_FLAGS) addOptionFlag(command, key);
  return command;
}

/** `--drivers` and `--as-of`, for a command that reads a scorecard's input. */
export function addTripFlags(command: Command): Command {
  return command
    .option('--drivers <table>', 'for a scorecard: a file or folder with a row for each driver', somePath)
    .option('--as-of <day>', Options.shape.asOf.description);
}

/** The config file's options under the flags', not yet checked. */
export function optionsOf(command: Command): Record<string, unknown> {
  const { config, ...flags } = command.opts<{ config?: string }>();
  const given = Object.entries(flags).filter(([key]) => Object.hasOwn(Options.shape, key));
  return { ...(config === undefined ? {} : readConfig(config)), ...Object.fromEntries(given) };
}

function readConfig(file: string): object {
  if (fs.statSync(file).isDirectory()) throw new InputError(`--config ${file} is a folder. Give a JSON file.`);
  const text = new TextDecoder().decode(fs.readFileSync(file));
  let config: unknown;
  try {
    config = JSON.parse(text);
  } catch (error) {
    throw new InputError(`${file} is not valid JSON: ${(error as Error).message}`);
  }
  if (typeof config === 'object' && config !== null && !Array.isArray(config)) return config;
  throw new InputError(`${file} must hold a JSON object, as in {"formula": "speeding ~ km"}.`);
}

/** A parser for a flag's value. */
export function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    const value = text.trim() === '' ? Number.NaN : Number(text.replaceAll('_', ''));
    if (Number.isInteger(value) && value >= least && value <= most) return value;
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}

/** A parser for a path. An empty one, as from a shell variable that is not set, would mean the current folder. */
export function somePath(text: string): string {
  if (text === '') throw new InvalidArgumentError('Give a path.');
  return text;
}

export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  tauscore ${line}`).join('\n')}`;
}
