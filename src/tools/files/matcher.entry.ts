import { parentPort } from 'node:worker_threads';

parentPort?.on('message', ({ pattern, texts }: { pattern: RegExp; texts: string[] }) => {
  parentPort?.postMessage(texts.flatMap((text, at) => (pattern.test(text) ? [at] : [])));
});
