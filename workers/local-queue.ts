import { type Queue, RANKS, type Rank, type Serving } from "../src/ports/index.js";

interface Server {
  concurrency: number;
  run(key: string): Promise<void>;
}

/** One named queue. */
class Line {
  /** For each rank. A key is in only one. */
  readonly #waiting = Object.values(RANKS).map(() => new Set<string>());
  readonly #running = new Map<string, Promise<void>>();
  readonly #rungWhileRunning = new Map<string, Rank>();
  #server: Server | undefined;

  ring(key: string, rank: Rank): void {
    if (this.#running.has(key)) {
      if (rank < (this.#rungWhileRunning.get(key) ?? Infinity)) this.#rungWhileRunning.set(key, rank);
      return;
    }
    const place = this.#waiting.findIndex((keys) => keys.has(key));
    if (place >= 0 && place <= rank) return;
    this.#waiting[place]?.delete(key);
    this.#waiting[rank]?.add(key);
    this.#advance();
  }

  serve(server: Server): Serving {
    this.#server = server;
    this.#advance();
    return { stop: () => this.stop() };
  }

  async stop(): Promise<void> {
    this.#server = undefined;
    await Promise.all(this.#running.values());
  }

  #advance(): void {
    const server = this.#server;
    for (const keys of this.#waiting)
      for (const key of keys) {
        if (!server || this.#running.size >= server.concurrency) return;
        keys.delete(key);
        const done = Promise.resolve(key)
          .then(server.run)
          .then(() => {
            const rank = this.#rungWhileRunning.get(key);
            this.#running.delete(key);
            this.#rungWhileRunning.delete(key);
            if (rank === undefined) this.#advance();
            else this.ring(key, rank);
          });
        this.#running.set(key, done);
      }
  }
}

/** The queue of a single process. */
export class LocalQueue implements Queue {
  readonly #lines = new Map<string, Line>();

  ring(name: string, key: string, rank: Rank = RANKS.known): void {
    this.#line(name).ring(key, rank);
  }

  serve(name: string, concurrency: number, run: (key: string) => Promise<void>): Serving {
    return this.#line(name).serve({ concurrency, run });
  }

  async close(): Promise<void> {
    await Promise.all([...this.#lines.values()].map((line) => line.stop()));
  }

  #line(name: string): Line {
    const line = this.#lines.get(name) ?? new Line();
    this.#lines.set(name, line);
    return line;
  }
}
