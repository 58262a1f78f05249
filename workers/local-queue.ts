import type { Queue, Serving } from "../src/ports/index.js";

interface Server {
  concurrency: number;
  run(key: string): Promise<void>;
}

/** One named queue. */
class Line {
  readonly #waiting = new Set<string>();
  readonly #running = new Map<string, Promise<void>>();
  readonly #rungWhileRunning = new Set<string>();
  #server: Server | undefined;

  ring(key: string): void {
    (this.#running.has(key) ? this.#rungWhileRunning : this.#waiting).add(key);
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
    for (const key of this.#waiting) {
      if (!server || this.#running.size >= server.concurrency) return;
      this.#waiting.delete(key);
      const done = Promise.resolve(key)
        .then(server.run)
        .then(() => {
          this.#running.delete(key);
          if (this.#rungWhileRunning.delete(key)) this.#waiting.add(key);
          this.#advance();
        });
      this.#running.set(key, done);
    }
  }
}

/** The queue of a single process. */
export class LocalQueue implements Queue {
  readonly #lines = new Map<string, Line>();

  ring(name: string, key: string): void {
    this.#line(name).ring(key);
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
