// The worker that reads pages. Some markup, and some selectors, take quadratic time or worse.
import { serveThread } from '../thread.ts';
import { readContent } from './content.ts';
import type { PageRequest } from './page.ts';

serveThread(({ url, body, contentType, selection }: PageRequest) =>
  readContent({ body: Buffer.from(body.buffer, body.byteOffset, body.length), contentType }, new URL(url), selection),
);
