import { escaped } from './html.ts';

/** As much of an element as Plot uses to draw. A whole DOM takes longer to load than a report takes to write. */
class SvgElement {
  readonly ownerDocument = svgDocument;
  readonly style = { setProperty(): void {}, removeProperty(): void {} };
  parentNode?: SvgElement;
  private readonly tagName: string;
  private readonly attributes = new Map<string, string>();
  private childNodes: (SvgElement | string)[] = [];

  constructor(tagName: string) {
    this.tagName = tagName;
  }

  setAttribute(name: string, value: unknown): void {
    this.attributes.set(name, String(value));
  }

  getAttribute(name: string): string | null {
    return this.attributes.get(name) ?? null;
  }

  removeAttribute(name: string): void {
    this.attributes.delete(name);
  }

  set textContent(text: unknown) {
    this.childNodes = [String(text)];
  }

  appendChild(child: SvgElement | string): SvgElement | string {
    if (child instanceof SvgElement) child.parentNode = this;
    this.childNodes.push(child);
    return child;
  }

  /** Plot draws into empty groups, so it only ever inserts at the end. */
  insertBefore(child: SvgElement): SvgElement | string {
    return this.appendChild(child);
  }

  querySelectorAll(): SvgElement[] {
    return [];
  }

  /** Without Plot's style sheet, as the page's policy allows only its own. */
  get outerHTML(): string {
    if (this.tagName === 'style') return '';
    let markup = `<${this.tagName}`;
    for (const [name, value] of this.attributes) markup += ` ${name}="${escaped(value)}"`;
    markup += '>';
    for (const child of this.childNodes) markup += typeof child === 'string' ? escaped(child) : child.outerHTML;
    return `${markup}</${this.tagName}>`;
  }
}

export const svgDocument = {
  documentElement: { ownerDocument: undefined as unknown },
  createElementNS: (_: string, tagName: string): SvgElement => new SvgElement(tagName),
  createTextNode: (text: string): string => text,
};
svgDocument.documentElement.ownerDocument = svgDocument;
