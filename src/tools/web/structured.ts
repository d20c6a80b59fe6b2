import type { Element } from 'domhandler';
import { parseExactly, tryJson } from '../../protocol/json.ts';
import type { Spend } from './budget.ts';
import { rawText, textOf, walk } from './tree.ts';

/** Where microdata finds an element's value, if not in `content` or in its text. */
const VALUE_ATTRIBUTE: ReadonlyMap<string, string> = new Map(
  Object.entries({
    a: 'href',
    link: 'href',
    area: 'href',
    img: 'src',
    data: 'value',
    meter: 'value',
    time: 'datetime',
  }),
);

/** The items of one `<script>`. Shops often leave raw line breaks in strings, or wrap the whole in a comment. */
export function jsonLdOf(script: Element): unknown[] {
  if (!script.attribs.type?.toLowerCase().includes('ld+json')) return [];
  const text = rawText(script);
  const inner = (): string => text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1);
  const mended = (json: string): unknown => tryJson(json.replace(/[\t\n\r]/g, ' '), parseExactly);
  return [tryJson(text, parseExactly) ?? mended(text) ?? mended(inner()) ?? []].flat();
}

/** A microdata item in the shape that JSON-LD would give it, so that a script reads both alike. */
export function microdataOf(item: Element, spend: Spend): Record<string, unknown> {
  const properties = new Map<string, unknown[]>();
  const type = item.attribs.itemtype?.trim().replace(/^https?:\/\/(www\.)?schema\.org\//, '');
  if (type) properties.set('@type', [type]);
  walk(item, (element) => {
    const { itemprop, itemscope, content } = element.attribs;
    for (const name of itemprop?.match(/\S+/g) ?? []) {
      const value =
        itemscope === undefined
          ? spend(content ?? element.attribs[VALUE_ATTRIBUTE.get(element.name) ?? ''] ?? textOf(element))
          : microdataOf(element, spend);
      properties.getOrInsert(spend(name), []).push(value);
    }
    return itemscope === undefined;
  });
  return Object.fromEntries([...properties].map(([name, values]) => [name, values.length > 1 ? values : values[0]]));
}
