// A server of static files, for this machine alone.
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { extname, join, sep } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { fileURLToPath } from 'node:url';

const LOOPBACK = '127.0.0.1';

/** The project that ./dev has installed the package in. */
export const SITE = fileURLToPath(new URL('../../..', import.meta.url));

const TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.css': 'text/css',
  '.js': 'text/javascript',
  '.wasm': 'application/wasm',
};

async function respond(request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { hostname, pathname } = new URL(request.url ?? '', `http://${request.headers.host}`);
  const path = join(SITE, decodeURIComponent(pathname).replace(/\/$/, '/index.html'));
  // Another site could reach this port through a name of its own that leads here.
  const allowed = [LOOPBACK, 'localhost'].includes(hostname) && path.startsWith(join(SITE, sep));
  const file = allowed ? await stat(path).catch(() => null) : null;
  if (!file?.isFile()) {
    response.writeHead(404).end();
    return;
  }
  response.writeHead(200, {
    'content-type': TYPES[extname(path)] ?? 'application/octet-stream',
    'content-length': file.size,
    'cache-control': 'no-cache',
  });
  await pipeline(createReadStream(path), response);
}

export interface Server {
  url: string;
  close(): void;
}

/** Port 0 is any that is free. */
export function serve(port = 0): Promise<Server> {
  const server = createServer((request, response) => {
    respond(request, response).catch(() => response.destroy());
  });
  return new Promise((resolve, reject) => {
    server.on('error', reject).listen(port, LOOPBACK, () => {
      const url = `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/`;
      resolve({ url, close: () => server.close().closeAllConnections() });
    });
  });
}
