import { MusterError, messageOf } from './error.js';

/** A file's address, or its bytes. In Node, a `file:` URL is read from disk. */
export type Source = string | URL | Blob | ArrayBuffer | ArrayBufferView;

export interface DownloadOptions {
  /** Called as bytes arrive. `total` is 0 where the server does not say. */
  onProgress?: (loaded: number, total: number) => void;
  signal?: AbortSignal;
}

interface NodeProcess {
  getBuiltinModule?(name: 'node:fs'): { readFileSync(url: URL): Uint8Array<ArrayBuffer> };
}

type Bytes = Uint8Array<ArrayBuffer>;

/** @internal What messages call a source. */
export function nameOf(source: Source): string {
  if (typeof source === 'string' || source instanceof URL) return String(source).slice(0, 200);
  return source instanceof Blob && 'name' in source ? String(source.name) : 'the file';
}

async function readBody(response: Response, { onProgress }: DownloadOptions): Promise<Bytes> {
  // A compressed response gives the length from before it is unpacked.
  const { headers, body } = response;
  const total = headers.has('content-encoding') ? 0 : Number(headers.get('content-length'));
  let loaded = 0;
  const counter = new TransformStream<Bytes, Bytes>({
    transform(chunk, next) {
      loaded += chunk.length;
      onProgress?.(loaded, total);
      next.enqueue(chunk);
    },
  });
  return new Uint8Array(await new Response(body?.pipeThrough(counter)).arrayBuffer());
}

async function read(source: Source, options: DownloadOptions): Promise<Bytes> {
  if (ArrayBuffer.isView(source)) {
    return new Uint8Array(source.buffer as ArrayBuffer, source.byteOffset, source.byteLength);
  }
  if (source instanceof ArrayBuffer) return new Uint8Array(source);
  if (source instanceof Blob) return new Uint8Array(await source.arrayBuffer());
  // Asked for at run time, so that a bundler sees no import of Node's.
  const files = (globalThis as { process?: NodeProcess }).process?.getBuiltinModule?.('node:fs');
  if (files && String(source).startsWith('file:')) return files.readFileSync(new URL(source));
  const response = await fetch(source, { signal: options.signal ?? null });
  if (!response.ok) throw new Error(`the server answered ${response.status} ${response.statusText}`.trim());
  return readBody(response, options);
}

async function gunzip(bytes: Bytes, name: string): Promise<Bytes> {
  try {
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'));
    return new Uint8Array(await new Response(stream).arrayBuffer());
  } catch (cause) {
    throw new MusterError('data', `${name}: its gzip data is damaged or cut short`, { cause });
  }
}

/** @internal The bytes of a file, unpacked if they are gzip. */
export async function download(source: Source, options: DownloadOptions = {}): Promise<Bytes> {
  const name = nameOf(source);
  const bytes = await read(source, options).catch((cause: unknown) => {
    options.signal?.throwIfAborted();
    throw new MusterError('download', `${name} could not be loaded: ${messageOf(cause)}`, { cause });
  });
  options.signal?.throwIfAborted();
  // Development servers answer an unknown path with the site's own page.
  if (/^\s*<(!doctype|html)/i.test(new TextDecoder().decode(bytes.slice(0, 64)))) {
    throw new MusterError(
      'download',
      `${name} is a web page; check that the server has the file at that path`,
    );
  }
  return bytes[0] === 0x1f && bytes[1] === 0x8b ? gunzip(bytes, name) : bytes;
}
