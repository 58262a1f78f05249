import type { Key } from "./draft.js";
import type { Edit } from "./edit.js";
import { valueAt } from "./stamp.js";

const SECRETS = ["apiKey", "key", "headers", "body"];
const ADDRESS = ["provider", "preset", "baseUrl", "url"];

interface Sending {
  path: Key[];
  /** The secret together with where it goes. */
  pair: string;
}

/** A section that names no address uses that of the section around it, as a fallback uses the main model's. */
function sendingsIn(value: unknown, path: Key[] = [], around: unknown[] = []): Sending[] {
  if (typeof value !== "object" || value === null) return [];
  const own = ADDRESS.map((key) => Object(value)[key]);
  const address = own.some((part) => part !== undefined) ? own : around;
  return Object.entries(value).flatMap(([name, each]) => {
    const at = [...path, Array.isArray(value) ? Number(name) : name];
    const isSecret = SECRETS.includes(name) && Object.values(each ?? "").length > 0;
    return [
      ...(isSecret ? [{ path: at, pair: JSON.stringify([each, address]) }] : []),
      ...sendingsIn(each, at, address),
    ];
  });
}

/** The stored secrets that an edit would send somewhere new. One that the edit itself gives was meant to go there. */
export function strayedSecrets(before: unknown, after: unknown, edits: readonly Edit[]): Key[][] {
  const known = new Set(sendingsIn(before).map(({ pair }) => pair));
  const typed = new Set(edits.filter(([path]) => SECRETS.includes(String(path.at(-1)))).map(([, value]) => value));
  return sendingsIn(after)
    .filter(({ path, pair }) => !known.has(pair) && !typed.has(valueAt(after, path) as string))
    .map(({ path }) => path);
}
