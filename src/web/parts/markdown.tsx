import type { ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { Block, Sheet } from './boxes.tsx';

function Link({ href, children }: { href?: string; children?: ReactNode }): ReactNode {
  if (!href || !/^(https?|mailto):/i.test(href)) return children;
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}

const Heading: Components['h1'] = ({ children }) => <h2>{children}</h2>;

const COMPONENTS: Components = {
  a: Link,
  // Loading a picture would send its address, and whatever is hidden in it, to whoever serves it.
  img: ({ alt }) => <span className="badge">Picture not loaded{alt ? `: ${alt}` : ''}</span>,
  pre: ({ children }) => <Block className="code">{children}</Block>,
  table: ({ children }) => (
    <Sheet>
      <table>{children}</table>
    </Sheet>
  ),
  input: ({ checked }) => (checked ? '☑' : '☐'),
  h1: Heading,
  h2: Heading,
  h3: Heading,
  h4: Heading,
  h5: Heading,
  h6: Heading,
};

export default function Markdown({ text }: { text: string }): ReactNode {
  return (
    <ReactMarkdown remarkPlugins={[remarkGfm]} components={COMPONENTS}>
      {text}
    </ReactMarkdown>
  );
}
