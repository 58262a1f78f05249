/** EJS, which a SillyTavern extension runs. */
const CODE = /<%((?:(?!<%).)*?)%>/;
/** The blocks of RisuAI and SillyTavern, as in `{{#if …}}` and `{{/if}}`. A condition may hold macros of its own. */
const OPENING = /\{\{\s*(?:#(?:if|when|each|func)|if[\s:])/;
const CLOSING = /\{\{\s*(\/)(?:if\w*|when|each|func)?\s*\}\}/;
const TAG = new RegExp(`${CODE.source}|${OPENING.source}|${CLOSING.source}`, "gis");

/**
 * Removes template code, and the text that it would choose between. To keep that text would tell the model every
 * branch at once: that the character is both fond and cold.
 */
export function withoutTemplates(text: string): string {
  // `{{if a::b}}` has no end tag, so without one the openings are left for the note on unknown macros.
  const hasBlocks = CLOSING.test(text);
  let [kept, from, depth] = ["", 0, 0];
  for (const { 0: tag, 1: code, 2: closing, index } of text.matchAll(TAG)) {
    if (code === undefined && !hasBlocks) continue;
    if (depth === 0) kept += text.slice(from, index);
    const step = code === undefined ? (closing ? -1 : 1) : code.split("{").length - code.split("}").length;
    depth = Math.max(depth + step, 0);
    from = index + tag.length;
  }
  return depth === 0 ? kept + text.slice(from) : kept;
}
