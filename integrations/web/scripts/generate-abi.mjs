// Writes src/abi.ts: the struct layouts, constants and function types of muster/muster.h, as clang compiles
// them for WebAssembly. The package holds no offset of its own, so a change to a header either carries over or
// fails the type check. It also copies the module to dist/, stamped with the same hash as abi.ts.
//
//     generate-abi.mjs MUSTER.wasm
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/**
 * @typedef {object} AstNode
 * @property {string} kind
 * @property {string} [name]
 * @property {string} [value]
 * @property {{qualType: string}} [type]
 * @property {AstNode[]} [inner]
 */

/** @param {string} path */
const here = (path) => fileURLToPath(new URL(path, import.meta.url));

/** @param {string[]} options */
function clang(...options) {
  const input = ['-I', here('../../../include'), '-xc', here('../../../include/muster/muster.h')];
  return execFileSync('clang', ['--target=wasm32-wasi', ...options, ...input], {
    encoding: 'utf8',
    maxBuffer: 1 << 28,
  });
}

/** Each struct's own fields, by its name. */
function readStructs() {
  const dump = clang('-fsyntax-only', '-Xclang', '-fdump-record-layouts-complete');
  const records = dump.matchAll(/^ +0 \| struct (muster_\w+)\n([^]*?)\| \[sizeof=(\d+)/gm);
  return new Map(
    [...records].map(([, name = '', body = '', size]) => {
      const fields = [...body.matchAll(/^ +(\d+) \| {3}\S.* (\w+)$/gm)].map(([, at, key]) => `${key}: ${at}`);
      return [name, [`sizeof: ${size}`, ...fields]];
    }),
  );
}

/**
 * Enumerators and the macros that are plain numbers. Unsigned values wrap, as WebAssembly returns them.
 * @param {AstNode[]} declarations
 */
function readConstants(declarations) {
  const enumerators = declarations
    .flatMap((node) => (node.kind === 'EnumDecl' ? (node.inner ?? []) : []))
    .filter((node) => node.name?.startsWith('MUSTER_'))
    .map((node) => [node.name, node.inner?.[0]?.value]);
  const macros = [...clang('-E', '-dM').matchAll(/^#define (MUSTER_\w+) (.+)$/gm)]
    .map(([, name, text = '']) => [name, text.replace(/UINT32_C|(?<=\.\d+)F|(?<=\d)U/g, '')])
    .map(([name, text = '']) => [name, text.replace('UINT32_MAX', '-1')])
    .filter(([, text = '']) => /^(0x[\dA-F]+|[-+\d.() ])+$/.test(text));
  return [...enumerators, ...macros].map(([name, value]) => {
    if (value === undefined) throw new Error(`${name} needs a value of its own in its header`);
    return `export const ${name} = ${value};`;
  });
}

/**
 * A struct goes in by its address, and comes back through an address that goes first.
 * @param {AstNode} node
 * @param {Map<string, string[]>} structs
 */
function describeFunction(node, structs) {
  /** @param {string | undefined} type */
  const typeOf = (type) => (/^u?int64_t$/.test(type ?? '') ? 'bigint' : 'number');
  const result = node.type?.qualType.split('(')[0]?.trim() ?? '';
  const parameters = (node.inner ?? [])
    .filter((child) => child.kind === 'ParmVarDecl')
    .map((child) => `${child.name}: ${typeOf(child.type?.qualType)}`);
  if (structs.has(result)) parameters.unshift('returned: number');
  const returns = structs.has(result) || result === 'void' ? 'void' : typeOf(result);
  return `  ${node.name}(${parameters.join(', ')}): ${returns};`;
}

function describeAbi() {
  /** @type {AstNode[]} */
  const declarations = JSON.parse(clang('-fsyntax-only', '-Xclang', '-ast-dump=json')).inner;
  const structs = readStructs();
  const functions = declarations.filter(
    (node) => node.kind === 'FunctionDecl' && node.inner?.some((child) => child.kind === 'VisibilityAttr'),
  );
  return [
    ...readConstants(declarations),
    ...[...structs].map(([name, fields]) => `export const ${name} = { ${fields.join(', ')} } as const;`),
    'export interface Functions {',
    ...functions.map((node) => describeFunction(node, structs)),
    '}',
  ].join('\n');
}

/**
 * A custom section of under 128 bytes, whose lengths then take one byte each.
 * @param {string} name
 * @param {string} text
 */
function customSection(name, text) {
  return Buffer.from([0, 1 + name.length + text.length, name.length, ...Buffer.from(name + text)]);
}

const abi = describeAbi();
const hash = createHash('sha256').update(abi).digest('hex').slice(0, 16);
const heading = '// Generated from the C headers by scripts/generate-abi.mjs.';
writeFileSync(here('../src/abi.ts'), `${heading}\nexport const HASH = '${hash}';\n${abi}\n`);
mkdirSync(here('../dist'), { recursive: true });
const module = readFileSync(process.argv[2] ?? '');
writeFileSync(here('../dist/muster.wasm'), Buffer.concat([module, customSection('muster_abi', hash)]));
