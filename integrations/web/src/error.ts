import * as c from './abi.js';

/** Why a call failed. `download` covers a file that could not be fetched or read. */
export type ErrorCode = 'memory' | 'download' | 'data' | 'unsupported' | 'limit' | 'argument';

/** Every error that the package throws. Its message names the file or the name at fault. */
export class MusterError extends Error {
  override readonly name = 'MusterError';

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

const CODES: Record<number, ErrorCode> = {
  [c.MUSTER_ERROR_MEMORY]: 'memory',
  [c.MUSTER_ERROR_FILE]: 'download',
  [c.MUSTER_ERROR_DATA]: 'data',
  [c.MUSTER_ERROR_UNSUPPORTED]: 'unsupported',
  [c.MUSTER_ERROR_LIMIT]: 'limit',
};

/** @internal */
export function codeOf(status: number): ErrorCode {
  return CODES[status] ?? 'argument';
}

/** @internal */
export function messageOf(cause: unknown): string {
  return cause instanceof Error ? cause.message : String(cause);
}

/** @internal The error for a name that `owner` lacks, with those that it has. */
export function unknownName(
  owner: string,
  what: string,
  name: unknown,
  names: readonly string[],
): MusterError {
  const most = 24;
  const listed = names.slice(0, most).map((each) => JSON.stringify(each));
  if (names.length > most) listed.push(`and ${names.length - most} more`);
  const known = listed.length > 0 ? listed.join(', ') : 'none';
  return new MusterError('argument', `${owner} has no ${what} ${JSON.stringify(name)}; it has ${known}`);
}

/** @internal The runtime's number for one of a fixed set of words. */
export function choose<Word extends string>(choices: Record<Word, number>, word: Word, what: string): number {
  if (!Object.hasOwn(choices, word)) throw unknownName('Muster', what, word, Object.keys(choices));
  return choices[word];
}
