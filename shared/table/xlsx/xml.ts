import { Parser } from 'saxen';

export type Attributes = Readonly<Record<string, string | undefined>>;

export interface XmlVisitor {
  /** The attributes are parsed only when asked for, and their values are still escaped. */
  open(name: string, attributes: () => Attributes, unescaped: (value: string) => string): void;
  text?(text: string): void;
  close?(name: string): void;
}

/** Writers choose their own prefixes for namespaces. */
export const localName = (name: string): string => name.slice(name.indexOf(':') + 1);

export function visitXml(xml: string, visitor: XmlVisitor): void {
  new Parser()
    .on('openTag', (name, attributes, unescaped) => visitor.open(localName(name), attributes, unescaped))
    .on('text', (text, unescaped) => visitor.text?.(unescaped(text)))
    .on('cdata', (text) => visitor.text?.(text))
    .on('closeTag', (name) => visitor.close?.(localName(name)))
    .parse(xml);
}

export interface XmlElement {
  readonly name: string;
  readonly parent?: string;
  readonly attributes: Attributes;
}

/** Every element of a small document, in order. */
export function elementsOf(xml: string): XmlElement[] {
  const elements: XmlElement[] = [];
  const open: string[] = [];
  visitXml(xml, {
    open(name, attributes, unescaped) {
      const pairs = Object.entries(attributes()).map(([key, value = '']) => [localName(key), unescaped(value)]);
      elements.push({ name, parent: open.at(-1), attributes: Object.fromEntries(pairs) });
      open.push(name);
    },
    close: () => open.pop(),
  });
  return elements;
}
