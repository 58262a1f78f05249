import { EventEmitter, once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer, json } from "node:stream/consumers";

export interface ModelCall {
  purpose: string;
  turn: string | undefined;
  /** The text of every message, in order. */
  prompt: string;
  // biome-ignore lint/suspicious/noExplicitAny: tests look at whatever was sent
  body: any;
  headers: IncomingHttpHeaders;
  url: string;
  /** Resolves once the response has ended or the caller has hung up. */
  closed: Promise<unknown>;
}

/** A script's way to take over the wire. Anything else that it returns becomes the content of a normal completion. */
class Wire {
  constructor(readonly play: (response: ServerResponse) => unknown) {}
}

/** The usual answer: these bubbles, now. */
export const say = (...bubbles) => ({ replyPlan: { action: "reply" }, say: bubbles });
export const listen = () => ({ replyPlan: { action: "listen" } });

export const USAGE = { prompt_tokens: 700, completion_tokens: 30, total_tokens: 730 };

/** A whole response. A body that is not a string is sent as JSON. */
export const raw = (status, body: unknown = "", headers = {}) =>
  new Wire((response) =>
    response.writeHead(status, headers).end(typeof body === "string" ? body : JSON.stringify(body)),
  );

/** A completion's body, to bend and pass to `raw`. */
export const completionBody = (content, { finishReason = "stop", usage = USAGE, message = {} } = {}) => ({
  object: "chat.completion",
  choices: [{ index: 0, message: { role: "assistant", content, ...message }, finish_reason: finishReason }],
  usage,
});

/** An API error. Its message holds what must never be passed on. */
export const apiError = (status, code?, headers = {}) =>
  raw(status, { error: { code, message: "PRIVATE: tenant org-7741, key sk-live-88aa" } }, headers);

/** An error whose code says nothing, as DeepSeek's and many relays' do. */
export const errorSaying = (status, message, headers = {}) =>
  raw(status, { error: { message, type: "invalid_request_error", code: "invalid_request_error" } }, headers);

/** A script for a model that refuses any request with one of these fields, before doing any work. */
export const refusing =
  (...fields) =>
  ({ body }: ModelCall) =>
    fields.some((field) => field in body) ? apiError(400, 1210) : undefined;

/** Never answers. */
export const hang = () => new Wire(() => {});

/** Answers 200, then sends blank lines until the caller hangs up. */
export const trickle = () =>
  new Wire((response) => {
    response.writeHead(200).write("\n");
    const drip = setInterval(() => response.write("\n"), 5);
    response.on("close", () => clearInterval(drip));
  });

/** Drops the connection: at once, or after a 200 and the start of a body. */
export const reset = (after?: string) =>
  new Wire((response) => {
    if (after === undefined) response.socket.resetAndDestroy();
    else response.writeHead(200).write(after, () => response.destroy());
  });

function toWire(answer) {
  if (answer instanceof Wire) return answer;
  const content = typeof answer === "string" ? answer : JSON.stringify(answer);
  return raw(200, completionBody(content), { "content-type": "application/json" });
}

/** An OpenAI-compatible endpoint on loopback. */
export class ModelSimulator {
  readonly calls: ModelCall[] = [];
  /** May be async. Returns an answer object, the content as text, or one of the faults above; nothing means "嗯". */
  script: (call: ModelCall) => unknown = () => undefined;
  embeddings: (body: ModelCall["body"]) => unknown = () => raw(404);
  /** Given the multipart form and the headers. */
  transcriptions: (form: FormData, headers: IncomingHttpHeaders) => unknown = () => raw(404);
  port = 0;

  readonly #queued: unknown[] = [];
  readonly #arrivals = new EventEmitter().setMaxListeners(0);
  readonly #server = createServer(async (request, response) => {
    const closed = new Promise((done) => response.on("close", done));
    if (request.url === "/v1/audio/transcriptions") {
      const upload = new Response(await buffer(request), {
        headers: { "content-type": request.headers["content-type"] },
      });
      return toWire(this.transcriptions(await upload.formData(), request.headers)).play(response);
    }
    // A caller that is killed while sending has made no call.
    const body: ModelCall["body"] = await json(request).catch(() => undefined);
    if (!body) return response.destroy();
    if (request.url === "/v1/embeddings") return toWire(this.embeddings(body)).play(response);
    if (request.url.split("?")[0] !== "/v1/chat/completions") return response.writeHead(404).end();

    const { headers, url } = request;
    const prompt = body.messages
      .flatMap(({ content }) => content)
      .map((part) => part.text ?? part.image_url?.url ?? part)
      .join("\n");
    const [purpose, turn] = [headers["x-persona-purpose"], headers["x-persona-turn"]] as string[];
    const call = { purpose, turn, prompt, body, headers, url, closed };
    this.calls.push(call);
    this.#arrivals.emit("call");

    const answer = await (this.#queued.shift() ?? this.script(call));
    if (!response.destroyed) toWire(answer ?? say("嗯")).play(response);
  });

  static async start() {
    const simulator = new ModelSimulator();
    await once(simulator.#server.listen(0, "127.0.0.1"), "listening");
    simulator.port = (simulator.#server.address() as AddressInfo).port;
    return simulator;
  }

  get baseUrl() {
    return `http://127.0.0.1:${this.port}/v1`;
  }

  /** Answers the next calls with these, one each, before the script is asked again. */
  next(...answers) {
    this.#queued.push(...answers);
  }

  /** Waits for the nth call, counting from 1. It may have come already. */
  async call(nth = 1) {
    while (this.calls.length < nth) await once(this.#arrivals, "call");
    return this.calls[nth - 1];
  }

  async close() {
    const closed = new Promise((done) => this.#server.close(done));
    this.#server.closeAllConnections();
    await closed;
  }
}
