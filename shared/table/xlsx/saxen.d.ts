/** The part of saxen that we use, as it comes without types. */
declare module 'saxen' {
  type Unescape = (text: string) => string;

  export class Parser {
    on(
      event: 'openTag',
      handle: (name: string, attributes: () => Record<string, string>, decode: Unescape) => void,
    ): this;
    on(event: 'text', handle: (text: string, decode: Unescape) => void): this;
    on(event: 'closeTag' | 'cdata', handle: (text: string) => void): this;
    /** Throws where the XML is not well formed. */
    parse(xml: string): void;
  }
}
