import { parse } from "lossless-json";

/** Reads JSON with every number as its decimal text, since ids here have 64 bits. Undefined if it is not JSON. */
export function parseExact(text: string): unknown {
  try {
    return parse(text, null, String);
  } catch {
    return undefined;
  }
}
