// Runs a WASI program under Node, with this process's files and environment: run.mjs PROGRAM [ARGUMENT...]
import { readFileSync } from 'node:fs';
import { WASI } from 'node:wasi';

const args = process.argv.slice(2);
// cmocka prints a failure before it jumps only if it is told to abort. See setjmp.h.
const env = { ...process.env, PWD: process.cwd(), CMOCKA_TEST_ABORT: '1' };
const wasi = new WASI({ version: 'preview1', args, env, preopens: { '/': '/' }, returnOnExit: true });
const missing = (_, name) => () => {
  throw new Error(`${name}() is not built for WebAssembly`);
};
const imports = { ...wasi.getImportObject(), env: new Proxy({}, { get: missing }) };
const { instance } = await WebAssembly.instantiate(readFileSync(args[0]), imports);
process.exit(wasi.start(instance));
