import { isDeepStrictEqual } from "node:util";
import { createModel, type ModelOptions } from "../../adapters/model/client.js";
import type { Clock } from "../../src/base/index.js";
import {
  type Completion,
  type Embedder,
  type Endpoint,
  type Model,
  type ModelRequest,
  PURPOSES,
  type Purpose,
} from "../../src/ports/index.js";

type Client = ReturnType<typeof createModel>;

/** A model whose config can change. A call that was routed before the change finishes on the client that routed it. */
export class LiveModel implements Model {
  readonly #clock: Clock;
  readonly #clients: Client[] = [];
  #options: ModelOptions | undefined;

  constructor(options: ModelOptions, clock: Clock) {
    this.#clock = clock;
    this.configure(options);
  }

  configure(options: ModelOptions): void {
    if (!isDeepStrictEqual(options, this.#options)) this.#clients.unshift(createModel(options, { clock: this.#clock }));
    this.#options = options;
  }

  route(purpose: Purpose): readonly Endpoint[] {
    return this.#clients[0]?.route(purpose) ?? [];
  }

  embedder(): Embedder | undefined {
    return this.#clients[0]?.embedder?.();
  }

  complete(request: ModelRequest): Promise<Completion> {
    const client = this.#clients.find((it) => PURPOSES.some((purpose) => it.route(purpose).includes(request.endpoint)));
    return (client as Client).complete(request);
  }

  async close(): Promise<void> {
    await Promise.all(this.#clients.map((client) => client.close()));
  }
}
