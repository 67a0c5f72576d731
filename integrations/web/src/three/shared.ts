/** Values that are made for their first user, and disposed of after their last. */
export class Shared<Key, Value extends { dispose(): void }> {
  readonly #entries = new Map<Key, { value: Value; users: number }>();

  acquire(key: Key, create: () => Value): Value {
    const entry = this.#entries.get(key) ?? { value: create(), users: 0 };
    this.#entries.set(key, entry);
    entry.users++;
    return entry.value;
  }

  release(key: Key): void {
    const entry = this.#entries.get(key)!;
    if (--entry.users > 0) return;
    this.#entries.delete(key);
    entry.value.dispose();
  }
}
