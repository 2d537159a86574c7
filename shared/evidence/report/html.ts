/** Markup that is safe to place in a page. Make it with `html`; never construct it from users' text. */
export class Html {
  readonly markup: string;

  constructor(markup: string) {
    this.markup = markup;
  }
}

/** `false` and `undefined` leave nothing, so that `condition && html`...`` works. */
export type Content = Html | string | number | false | undefined | readonly Content[];

export const escaped = (text: string): string =>
  text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);

function markupOf(content: Content): string {
  if (content instanceof Html) return content.markup;
  if (content === false || content === undefined) return '';
  if (Array.isArray(content)) return content.map(markupOf).join('');
  return escaped(String(content));
}

/** A template tag that keeps every inserted string as text, in an element or a quoted attribute. */
export function html(strings: TemplateStringsArray, ...contents: Content[]): Html {
  return new Html(strings.reduce((markup, text, i) => markup + markupOf(contents[i - 1]) + text));
}
