import { InputError } from '../errors.ts';
import { nameKey } from '../table/names.ts';
import type { Variable } from './variable.ts';

export interface Formula {
  readonly response: Variable;
  readonly variables: readonly Variable[];
  /** Each is the product of some variables, by index. Main effects come first, and the intercept is implied. An offset is in none. */
  readonly terms: readonly (readonly number[])[];
}

/** What `.` stands for. */
export type OtherColumns = (response: string) => readonly string[];

interface Token {
  readonly kind: 'name' | 'number' | 'symbol' | 'end';
  readonly text: string;
  readonly position: number;
}

type Terms = number[][];

const MAX_LENGTH = 20_000;
const MAX_DEPTH = 20;
const MAX_TERMS = 1000;
const MAX_SPLINE = 30;
const TOKEN = /\s*(?:`([^`]+)`|(\d+(?![\p{L}\p{N}_.]))|([\p{L}\p{M}\p{N}_.]+)|(\S))/guy;
const FUNCTIONS = 'log, log1p, sqrt, factor, ns and offset';

/** Reads R's formula notation. */
export function parseFormula(text: string, otherColumns: OtherColumns = () => []): Formula {
  return new Parser(text, otherColumns).formula();
}

/** The columns that a formula names on its right, those that it removes included. */
export function columnsNamedIn(text: string): string[] {
  const parser = new Parser(text, () => []);
  parser.formula();
  return parser.variables.map(({ column }) => column);
}

function tokensOf(text: string): Token[] {
  const tokens = [...text.matchAll(TOKEN)].map(([whole, quoted, number, name, symbol], k, all): Token => {
    const position = all[k].index + whole.length - whole.trimStart().length;
    if (number) return { kind: 'number', text: number, position };
    if (symbol || name === '.') return { kind: 'symbol', text: symbol ?? name, position };
    return { kind: 'name', text: quoted ?? name, position };
  });
  return [...tokens, { kind: 'end', text: '', position: text.length }];
}

const distinct = (terms: Terms): Terms => [...new Map(terms.map((term) => [termKey(term), term])).values()];
const termKey = (term: readonly number[]): string => term.toSorted((a, b) => a - b).join();

class Parser {
  readonly variables: Variable[] = [];
  private readonly text: string;
  private readonly tokens: Token[];
  private readonly otherColumns: OtherColumns;
  private readonly indexOf = new Map<string, number>();
  private responseColumn = '';
  private next = 0;

  constructor(text: string, otherColumns: OtherColumns) {
    if (text.length > MAX_LENGTH) throw new InputError(`The formula is over ${MAX_LENGTH} characters long.`);
    this.text = text;
    this.tokens = tokensOf(text);
    this.otherColumns = otherColumns;
  }

  formula(): Formula {
    const response = this.variable(0);
    if (response.factor || response.spline || response.offset)
      this.fail('the response must be a number, or its log, log1p or sqrt', 0);
    this.responseColumn = response.column;
    if (this.peek().text === '/') throw this.rateOnTheLeft(response);
    this.expect('~');
    const terms = this.sum(0).filter((term) => term.length > 0);
    if (this.peek().text === '^')
      this.fail('powers are not supported; use ns(x, 3) for a curve, or a*b for an interaction');
    if (this.peek().kind !== 'end') this.fail('expected + or the end. A name with spaces or signs goes in `backticks`');
    const used = [...new Set(terms.flat())].sort((a, b) => a - b);
    const variables = used.map((index) => this.variables[index]);
    if (variables.some(({ column }) => nameKey(column) === nameKey(response.column))) {
      throw new InputError(`The formula has "${response.column}" on both sides. Remove it from the right.`);
    }
    if (terms.some((term) => term.length > 1 && term.some((index) => this.variables[index].offset)))
      throw new InputError('An offset cannot be part of an interaction. Add it on its own, as in + offset(log(km)).');
    const renumbered = terms.map((term) => term.map((index) => used.indexOf(index)).sort((a, b) => a - b));
    const fitted = renumbered.filter(([index]) => !variables[index].offset);
    return { response, variables, terms: fitted.sort((a, b) => a.length - b.length) };
  }

  /** A rate of 0 says far less over 5 km than over 5,000, so the count and the distance must stay apart. */
  private rateOnTheLeft({ column }: Variable): InputError {
    const written = (name: string): string => (/^[\p{L}_][\p{L}\p{N}_.]*$/u.test(name) ? name : `\`${name}\``);
    const after = this.tokens[this.next + 1];
    const [events, distance] = [written(column), after.kind === 'name' ? written(after.text) : 'km'];
    return new InputError(
      `The response cannot be a ratio. Keep the count on the left and its distance on the right: write "${events} ~ log(${distance}) + ...", ` +
        `or "log(${events}) ~ offset(log(${distance})) + ..." to hold it in proportion to the distance.`,
    );
  }

  private sum(depth: number): Terms {
    if (depth > MAX_DEPTH) this.fail('the brackets are nested too deeply');
    let terms = this.peek().text === '-' ? [] : this.product(depth);
    for (;;) {
      if (this.take('+')) terms = this.checked([...terms, ...this.product(depth)]);
      else if (this.take('-')) {
        const removed = new Set(this.product(depth).map(termKey));
        if (removed.has(''))
          this.fail('the intercept cannot be removed, as scores would then depend on units', this.next - 1);
        terms = terms.filter((term) => !removed.has(termKey(term)));
      } else return terms;
    }
  }

  private product(depth: number): Terms {
    let terms = this.interaction(depth);
    while (this.take('*')) {
      const right = this.interaction(depth);
      terms = this.checked([...terms, ...right, ...this.crossed(terms, right)]);
    }
    return terms;
  }

  private interaction(depth: number): Terms {
    let terms = this.atom(depth);
    while (this.take(':')) terms = this.crossed(terms, this.atom(depth));
    return terms;
  }

  private crossed(left: Terms, right: Terms): Terms {
    if (left.length * right.length > 10 * MAX_TERMS) this.fail(`it expands to over ${MAX_TERMS} terms`);
    return this.checked(left.flatMap((a) => right.map((b) => [...new Set([...a, ...b])])));
  }

  private checked(terms: Terms): Terms {
    const kept = distinct(terms);
    if (kept.length > MAX_TERMS) this.fail(`it expands to over ${MAX_TERMS} terms`);
    return kept;
  }

  private atom(depth: number): Terms {
    if (this.take('(')) {
      const terms = this.sum(depth + 1);
      this.expect(')');
      return terms;
    }
    if (this.take('.')) {
      return this.checked(
        this.otherColumns(this.responseColumn).map((column) => [this.intern({ column, transform: 'identity' })]),
      );
    }
    if (this.peek().kind !== 'number') return [[this.intern(this.variable(0))]];
    if (this.peek().text === '0') this.fail('the intercept cannot be removed, as scores would then depend on units');
    if (this.peek().text !== '1') this.fail('a column whose name is a number goes in `backticks`');
    this.next++;
    return [[]];
  }

  private variable(depth: number): Variable {
    const at = this.next;
    const { kind, text } = this.peek();
    if (kind !== 'name') this.fail('expected the name of a column');
    this.next++;
    if (!this.take('(')) return { column: text, transform: 'identity' };
    if (!['log', 'log1p', 'sqrt', 'factor', 'ns', 'offset'].includes(text)) {
      this.fail(`"${text}" is not among the functions ${FUNCTIONS}. A name with brackets goes in \`backticks\``, at);
    }
    if (depth > 1) this.fail('only ns and offset can hold another function', at);
    const inner = this.variable(depth + 1);
    if (
      inner.factor ||
      inner.spline ||
      inner.offset ||
      (inner.transform !== 'identity' && text !== 'ns' && text !== 'offset')
    ) {
      this.fail('only ns and offset can hold another function, and only log, log1p or sqrt', at);
    }
    const variable = this.applied(text, inner);
    if (this.peek().text === '/' && this.responseColumn === '') throw this.rateOnTheLeft(inner);
    if (!this.take(')'))
      this.fail(`expected ")": ${text} takes one column${text === 'log' ? ', and log1p(x) is log(x + 1)' : ''}`);
    return variable;
  }

  private applied(name: string, inner: Variable): Variable {
    if (name === 'log' || name === 'log1p' || name === 'sqrt') return { ...inner, transform: name };
    if (name === 'factor') return { ...inner, factor: true };
    if (name === 'offset') return { ...inner, offset: true };
    if (!this.take(',')) this.fail('ns needs its degrees of freedom, as in ns(age, 4)');
    if (this.peek().text === 'df') {
      this.next++;
      this.expect('=');
    }
    const spline = this.peek().kind === 'number' ? Number(this.peek().text) : 0;
    if (spline < 1 || spline > MAX_SPLINE) this.fail(`ns takes 1 to ${MAX_SPLINE} degrees of freedom`);
    this.next++;
    return { ...inner, spline };
  }

  private intern(variable: Variable): number {
    const key = JSON.stringify([
      nameKey(variable.column),
      variable.transform,
      variable.factor,
      variable.spline,
      variable.offset,
    ]);
    const index = this.indexOf.get(key) ?? this.variables.push(variable) - 1;
    this.indexOf.set(key, index);
    return index;
  }

  private peek(): Token {
    return this.tokens[this.next];
  }

  private take(symbol: string): boolean {
    const found = this.peek().kind === 'symbol' && this.peek().text === symbol;
    if (found) this.next++;
    return found;
  }

  private expect(symbol: string): void {
    if (!this.take(symbol)) this.fail(`expected "${symbol}". A name with spaces or signs goes in \`backticks\``);
  }

  private fail(problem: string, at = this.next): never {
    const rest = this.text.slice(this.tokens[at].position);
    const place = rest ? `at "${rest.length > 30 ? `${rest.slice(0, 30)}...` : rest}"` : 'at its end';
    throw new InputError(
      `The formula cannot be read ${place}: ${problem}. An example: log(speeding) ~ log(km) + region`,
    );
  }
}
