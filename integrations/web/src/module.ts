// Compiling and starting muster.wasm.
import * as c from './abi.js';
import { download, nameOf, type Source } from './download.js';
import { MusterError, messageOf } from './error.js';
import { hostImports } from './host.js';

/** @internal */
export interface Exports extends c.Functions {
  memory: WebAssembly.Memory;
  malloc(size: number): number;
  free(address: number): void;
  _initialize(): void;
}

let packaged: Promise<WebAssembly.Module> | undefined;

async function compile(source: Source): Promise<WebAssembly.Module> {
  const bytes = await download(source);
  return WebAssembly.compile(bytes).catch((cause: unknown) => {
    const message = `${nameOf(source)} is damaged, or WebAssembly SIMD cannot run here: ${messageOf(cause)}`;
    throw new MusterError('unsupported', message, { cause });
  });
}

// Worlds share the compiled code. A failure is not kept, so that the next world tries again.
function compilePackaged(): Promise<WebAssembly.Module> {
  packaged ??= compile(new URL('./muster.wasm', import.meta.url)).catch((cause: MusterError) => {
    packaged = undefined;
    const cure = 'If a bundler has moved muster.wasm, give its address as the option "wasm"';
    throw cause.code === 'download'
      ? new MusterError('download', `${cause.message}. ${cure}`, { cause })
      : cause;
  });
  return packaged;
}

function checkVersion(module: WebAssembly.Module): void {
  const [stamp] = WebAssembly.Module.customSections(module, 'muster_abi');
  if (new TextDecoder().decode(stamp) !== c.HASH) {
    throw new MusterError(
      'data',
      "muster.wasm is from another version of the package; use this version's own",
    );
  }
}

/** @internal A new instance, with a memory of its own. */
export async function instantiate(source?: Source): Promise<Exports> {
  const module = await (source === undefined ? compilePackaged() : compile(source));
  checkVersion(module);
  const host = hostImports((): ArrayBuffer => exports.memory.buffer);
  const instance = await WebAssembly.instantiate(module, { host });
  const exports = instance.exports as unknown as Exports;
  exports._initialize();
  return exports;
}
