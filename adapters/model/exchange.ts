import type { Dispatcher } from "undici";
import type { Clock } from "../../src/clock.js";
import type { Failure } from "../../src/model/port.js";
import { type Reason, toFailure } from "./failures.js";

const MAX_BODY_BYTES = 4 * 1024 * 1024;

export interface HttpRequest {
  url: URL;
  headers: Record<string, string>;
  body: string | Buffer;
  /** Covers connecting, the headers and the body, so that a trickle of blank lines cannot hold a call open. */
  timeoutMs: number;
  signal: AbortSignal;
}

export interface HttpResponse {
  status: number;
  retryAfter: string | undefined;
  body: string;
}

export type Outcome = HttpResponse | { status: number | null; failure: Failure };

/**
 * One POST, never repeated or redirected. It uses undici's `dispatch`, the layer under `request`, which tells the
 * moment that the request is handed to a socket. Failing before that moment is the only proof that nothing was billed;
 * an error's code is not, as the same reset can end a TLS handshake or an answer.
 */
export function exchange(dispatcher: Dispatcher, request: HttpRequest, clock: Clock): Promise<Outcome> {
  const { url, headers, body, timeoutMs, signal } = request;
  if (signal.aborted) return Promise.resolve({ status: null, failure: toFailure("withdrawn") });

  return new Promise((resolve) => {
    let inFlight: Dispatcher.DispatchController | undefined;
    let isOver = false;
    let status = 0;
    let retryAfter: string | undefined;
    let size = 0;
    const chunks: Buffer[] = [];

    function finish(outcome: Outcome): void {
      isOver = true;
      clock.clearTimeout(deadline);
      signal.removeEventListener("abort", cancel);
      resolve(outcome);
    }

    function fail(reason: Reason, code?: string): void {
      if (isOver) return;
      finish({ status: status || null, failure: toFailure(reason, status, code) });
      inFlight?.abort(new Error(reason));
    }

    const cancel = (): void => fail(inFlight ? "abandoned" : "withdrawn");
    const deadline = clock.setTimeout(() => fail(inFlight ? "timedOut" : "unreachable"), timeoutMs);
    signal.addEventListener("abort", cancel);

    const path = url.pathname + url.search;
    dispatcher.dispatch(
      { origin: url.origin, path, method: "POST", headers, body, headersTimeout: 0, bodyTimeout: 0 },
      {
        onRequestStart(controller) {
          // The connection came too late. The caller has been told that nothing was sent, so nothing may be.
          if (isOver) controller.abort(new Error("withdrawn"));
          else inFlight = controller;
        },
        onResponseStart(_controller, statusCode, responseHeaders) {
          status = statusCode;
          retryAfter = responseHeaders["retry-after"]?.toString();
        },
        onResponseData(_controller, chunk) {
          size += chunk.length;
          if (size > MAX_BODY_BYTES) fail("tooLarge");
          else chunks.push(chunk);
        },
        onResponseEnd: () => finish({ status, retryAfter, body: Buffer.concat(chunks).toString() }),
        onResponseError: (_controller, error: NodeJS.ErrnoException) =>
          fail(inFlight ? "disconnected" : "unreachable", error.code),
      },
    );
  });
}
