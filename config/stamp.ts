// The console's page loads this file too, so it imports nothing.

export function valueAt(written: unknown, path: readonly (string | number)[]): unknown {
  return path.reduce((value, key) => Object(value)[key], written);
}

/** What people know an entry of a list by. */
export function titleOf(entry: unknown): string | undefined {
  const { id, in: place, name } = Object(entry);
  return id ?? place ?? name;
}

/**
 * All that an edit of one key relies on: its value, which entry of a list holds it and, for a secret, where that goes.
 * If this differs when the edit is saved, someone else has been there since.
 */
export function stampAt(shown: unknown, path: readonly (string | number)[]): string {
  const entries = path.flatMap((key, depth) => (typeof key === "number" ? [path.slice(0, depth + 1)] : []));
  const { provider, preset, baseUrl } = Object(valueAt(shown, path.slice(0, -1)));
  const address = ["apiKey", "key"].includes(String(path.at(-1))) ? [provider, preset, baseUrl] : [];
  return JSON.stringify([valueAt(shown, path), ...entries.map((at) => titleOf(valueAt(shown, at))), ...address]);
}
