import { inOrder, type Line, pendingLine, type Reader, type Said } from "./transcript.js";

/** Less room than this is not worth starting a long message in. */
export const MIN_PAGE_TOKENS = 200;

/**
 * The pending messages that one turn is shown, from each speaker's queue. Speakers take turns, so that one who floods
 * delays nobody else. A message that no page could hold gets the room that is left, and the rest of it stays pending.
 */
export function choosePage(queues: readonly (readonly Said[])[], reader: Reader, tokens: number): Line[] {
  const page: Line[] = [];
  let room = tokens;
  let overlong: Said | undefined;
  let taking = queues;
  for (let round = 0; taking.length > 0; round++) {
    taking = taking.filter((queue) => {
      const said = queue[round];
      if (!said) return false;
      const line = pendingLine(said, reader, tokens);
      if (line.rest !== null) overlong ??= said;
      if (line.rest !== null || (line.tokens > room && page.length > 0)) return false;
      page.push(line);
      room -= line.tokens;
      return true;
    });
  }
  if (overlong && (room >= MIN_PAGE_TOKENS || page.length === 0)) page.push(pendingLine(overlong, reader, room));
  return page.sort(inOrder);
}
