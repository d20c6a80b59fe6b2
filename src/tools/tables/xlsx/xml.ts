import { Parser } from 'htmlparser2';

const MAX_DEPTH = 100;

export type Attributes = Record<string, string>;

/** Names come without their namespace prefix. `at` is where a tag starts in the text, or where a closing one ends. */
export interface Visitor {
  open(name: string, attributes: Attributes, at: number): void;
  text?(text: string): void;
  close?(name: string, at: number): void;
}

const local = (name: string): string => name.slice(name.indexOf(':') + 1);

/** Streams through a part. No DTD is read, so no entity can expand or reach out. */
export function scan(xml: string, visitor: Visitor): void {
  let depth = 0;
  const parser: Parser = new Parser(
    {
      onopentag(name, attributes) {
        if (++depth > MAX_DEPTH) throw new RangeError('its XML is nested too deeply');
        visitor.open(local(name), attributes, parser.startIndex);
      },
      ontext: (text) => visitor.text?.(text),
      onclosetag(name) {
        depth--;
        visitor.close?.(local(name), parser.endIndex + 1);
      },
    },
    { xmlMode: true },
  );
  parser.write(xml);
  if (depth !== 0) throw new RangeError('its XML is cut short');
}

/** The attributes of every element of one name, or of those inside `parent`. */
export function tagsOf(xml: string, wanted: string, parent?: string): Attributes[] {
  const found: Attributes[] = [];
  let inside = parent === undefined;
  scan(xml, {
    open(name, attributes) {
      if (name === parent) inside = true;
      else if (inside && name === wanted) found.push(attributes);
    },
    close(name) {
      if (name === parent) inside = false;
    },
  });
  return found;
}

/** Characters that XML cannot carry are written `_x001B_`, and so is the underscore of text that looks like that. */
export function toXml(text: string): string {
  return text
    .replace(/_(?=x[\da-f]{4})|(?![\t\n\x7f-\x9f])[\p{Cc}\p{Cs}\ufffe\uffff]/giu, (character) => {
      return `_x${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}_`;
    })
    .replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function fromXml(text: string): string {
  return text.replace(/_x([\da-f]{4})_/gi, (_all, code: string) => String.fromCharCode(Number.parseInt(code, 16)));
}
