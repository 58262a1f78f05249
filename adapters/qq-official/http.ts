import type { Dispatcher } from "undici";
import { z } from "zod";
import { type Clock, SECOND, type Text, verbatim } from "../../src/base/index.js";
import { parseJson } from "../../src/model/index.js";
import { exchange } from "../http/exchange.js";
import { maybe } from "./fields.js";
import { CAUSES } from "./reasons.js";

export const CALL_MS = 15 * SECOND;
const MAX_ANSWER_BYTES = 64 * 1024;

export interface Call {
  origin: string;
  path: string;
  token?: string;
  /** Posted as JSON. Without one, the call is a GET. */
  body?: object;
}

export interface Response {
  kind: "response";
  status: number;
  /** From `code` and `err_code`, which may differ. Empty when there is no error. */
  codes: number[];
  trace: string | undefined;
  body: unknown;
}

/** `unwritten` proves that no byte of the request left. `lost` proves nothing. */
export type Answer = Response | { kind: "unwritten" | "lost"; cause: Text };

const code = maybe(z.union([z.number(), z.string()]).transform(Number));
const traceId = maybe(z.string().regex(/^[\w-]{1,64}$/));
const envelope = z.object({ code, err_code: code, trace_id: traceId }).catch({});

function toResponse(status: number, traceHeader: unknown, text: string): Response {
  const body = parseJson(text);
  const { code, err_code, trace_id } = envelope.parse(body);
  const codes = [...new Set([code, err_code])].flatMap((one) => (one === undefined || one === 0 ? [] : one));
  return { kind: "response", status, codes, trace: trace_id ?? traceId.parse(traceHeader), body };
}

/** Safe to show. QQ's own message is left out, as it may quote what was sent. */
export function detailsOf(answer: Answer): Text {
  if (answer.kind !== "response") return answer.cause;
  return CAUSES.response(answer.status, answer.codes, answer.trace ?? null);
}

/** One request, never repeated or redirected. */
export async function call(dispatcher: Dispatcher, clock: Clock, { origin, path, token, body }: Call): Promise<Answer> {
  const headers = { "content-type": "application/json", ...(token && { authorization: `QQBot ${token}` }) };
  const reply = await exchange(
    dispatcher,
    { origin, path, headers, body: body && JSON.stringify(body) },
    { maxBytes: MAX_ANSWER_BYTES, timeout: { clock, ms: CALL_MS } },
  );
  if (reply.kind !== "answered")
    return { kind: reply.kind, cause: reply.code ? verbatim(reply.code) : CAUSES[reply.why] };
  return toResponse(reply.status, reply.headers["x-tps-trace-id"], reply.body.toString());
}
