import { type Handler, Parser } from 'htmlparser2';

const MAX_OPEN_TAGS = 200;
const UNSEEN = new Set(['script', 'style', 'title', 'template']);
const BLOCK = /^(address|article|blockquote|center|d[dlt]|div|footer|h[1-6r]|header|[ou]l|li|p|pre|section|table|tr)$/;

type Visitor = Pick<Handler, 'onparserinit' | 'onopentag' | 'ontext' | 'onclosetag'>;

/** Each tag costs the parser more, the more are open. With too many, a new parser takes over, so no word is lost. */
function scan(html: string, visitor: Visitor): void {
  for (let rest = html; rest !== ''; ) {
    const part = rest;
    let open = 0;
    rest = '';
    const parser: Parser = new Parser({
      ...visitor,
      onopentag(name, attributes, isImplied) {
        if (++open <= MAX_OPEN_TAGS || isImplied) return visitor.onopentag(name, attributes, isImplied);
        rest = part.slice(parser.startIndex);
        parser.pause();
      },
      onclosetag(name, isImplied) {
        open--;
        if (rest === '') visitor.onclosetag(name, isImplied);
      },
    });
    parser.end(part);
  }
}

/** The words of an HTML mail, a line for each block and a tab between cells, with the address after each link. */
export function htmlToText(html: string): string {
  const parts: string[] = [];
  let [unseen, preformatted] = [0, 0];
  let link: { href: string; start: number } | undefined;
  const endLine = (): unknown => parts.at(-1) === '\n' || parts.push('\n');

  scan(html, {
    onparserinit() {
      [unseen, preformatted] = [0, 0];
    },
    onopentag(name, { href = '' }) {
      if (UNSEEN.has(name)) unseen++;
      else if (name === 'br') parts.push('\n');
      else if (name === 'a' && /^https?:/i.test(href)) link = { href, start: parts.length };
      else if (BLOCK.test(name)) endLine();
      if (name === 'pre') preformatted++;
    },
    ontext(text) {
      const words = preformatted > 0 ? text : text.replace(/\s+/g, ' ');
      if (unseen === 0 && !(words === ' ' && parts.at(-1) === '\n')) parts.push(words);
    },
    onclosetag(name) {
      if (UNSEEN.has(name)) unseen--;
      else if (name === 'td' || name === 'th') parts.push('\t');
      else if (BLOCK.test(name)) endLine();
      else if (name === 'a' && link) {
        const shown = parts.slice(link.start).join('').trim();
        if (shown && shown !== link.href) parts.push(` (${link.href})`);
        link = undefined;
      }
      if (name === 'pre') preformatted--;
    },
  });

  const lines = parts.join('').split('\n');
  return lines
    .map((line) => line.replace(/\s{2,}/g, (gap) => (gap.includes('\t') ? '\t' : ' ')).trim())
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .trim();
}
