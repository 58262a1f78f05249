import type { ServerResponse } from "node:http";
import type { StageEvent } from "../../src/features/stage/index.js";

export const MAX_PAGES = 8;
/** A page that has fallen this far behind is cut off, and reconnects. */
const MAX_UNREAD_BYTES = 32 * 1024 * 1024;

const framed = (event: StageEvent): string => `data: ${JSON.stringify(event)}\n\n`;

/** The event streams of the open pages. Nothing is kept for a page that comes later. */
export class Viewers {
  readonly #pages = new Set<ServerResponse>();

  get isPresent(): boolean {
    return this.#pages.size > 0;
  }

  get isFull(): boolean {
    return this.#pages.size >= MAX_PAGES;
  }

  admit(page: ServerResponse, greeting: readonly StageEvent[]): void {
    page.writeHead(200, { "content-type": "text/event-stream", "cache-control": "no-store" });
    page.write(greeting.map(framed).join(""));
    // Finds out a page on another machine that vanished without closing.
    page.socket?.setKeepAlive(true, 10_000);
    this.#pages.add(page);
    page.on("close", () => this.#pages.delete(page));
  }

  tell(event: StageEvent): void {
    const frame = framed(event);
    for (const page of this.#pages) {
      if (page.writableLength > MAX_UNREAD_BYTES) page.destroy();
      else page.write(frame);
    }
  }
}
