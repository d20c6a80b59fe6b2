// The worker that reads and writes tables. One of 50,000 rows takes seconds.
import { serveThread } from '../thread.ts';
import { loadTable } from './load.ts';
import { saveTable } from './save.ts';
import type { TableRequest } from './table-thread.ts';

const bufferOf = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

serveThread((request: TableRequest) =>
  'reading' in request
    ? loadTable(request.name, bufferOf(request.bytes), request.reading)
    : saveTable(request.name, request.bytes && bufferOf(request.bytes), request.saving),
);
