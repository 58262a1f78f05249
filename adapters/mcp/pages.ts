export const MAX_ITEMS = 100;
/** Of a result's text. */
export const MAX_BYTES = 64 * 1024;
/** Two such items fit a result, so a page that begins with one as its subject still moves on. */
const MAX_ITEM_BYTES = 30 * 1024;
const MAX_LISTED = 20;
/** The page's own keys and its cursor. */
const FRAME_BYTES = 100;

export interface Page {
  items: object[];
  /** Null on the last page. */
  next_cursor: string | null;
}

function bytesOf(value: object): number {
  return Buffer.byteLength(JSON.stringify(value));
}

/** An item that is too large has its lists and texts cut, and says so. */
export function bounded(item: object): object {
  if (bytesOf(item) <= MAX_ITEM_BYTES) return item;
  const entries = Object.entries(item).map(([key, value]) => {
    if (Array.isArray(value)) return [key, value.slice(0, MAX_LISTED)];
    return [key, typeof value === "string" ? [...value].slice(0, 2000).join("") : value];
  });
  return { ...Object.fromEntries(entries), truncated: true };
}

/** `head`, with as many of the items as the limit and the bytes allow. */
export async function fillPage<Head extends object>(
  head: Head,
  found: AsyncIterable<{ item: object; cursor: string }>,
  limit: number,
): Promise<Head & Page> {
  const items: object[] = [];
  let left = MAX_BYTES - FRAME_BYTES - bytesOf(head);
  let last: string | null = null;
  for await (const each of found) {
    const item = bounded(each.item);
    left -= bytesOf(item) + 1;
    if (items.length === limit || left < 0) return { ...head, items, next_cursor: last };
    items.push(item);
    last = each.cursor;
  }
  return { ...head, items, next_cursor: null };
}
