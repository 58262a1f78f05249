import { type ChildProcess, fork } from "node:child_process";
import { type Clock, SECOND } from "../../src/base/index.js";
import type { Passage } from "../../src/features/knowledge/index.js";
import type { Format } from "./formats.js";
import { MAX_HEAP_MIB, MAX_SECONDS, type Reason } from "./limits.js";

export interface Request {
  format: Format;
  bytes: Buffer;
}

export type Answer = { passages: Passage[] } | { reason: Reason; detail?: string };

/** Reads one file at a time in a process of its own, so that no file can hold up a reply or use up the bridge's memory. */
export class DocumentReader {
  readonly #program: string;
  readonly #clock: Clock;
  #child: ChildProcess | undefined;

  /** `program` is the built `child.js`. */
  constructor(program: string, clock: Clock) {
    this.#program = program;
    this.#clock = clock;
  }

  async read(request: Request): Promise<Answer> {
    this.#child ??= fork(this.#program, {
      execArgv: [`--max-old-space-size=${MAX_HEAP_MIB}`],
      serialization: "advanced",
      stdio: "ignore",
    });
    const child = this.#child;
    let timer: unknown;
    const answer = await new Promise<Answer>((resolve) => {
      const giveUp = (reason: Reason) => (): void => {
        resolve({ reason });
        if (this.#child === child) this.close();
      };
      timer = this.#clock.setTimeout(giveUp("time"), MAX_SECONDS * SECOND);
      for (const event of ["exit", "error"]) child.removeAllListeners(event).on(event, giveUp("stopped"));
      child.once("message", resolve).send(request);
    });
    this.#clock.clearTimeout(timer);
    return answer;
  }

  /** Ends the process, and with it a read that is under way. The next read starts another. */
  close(): void {
    this.#child?.kill("SIGKILL");
    this.#child = undefined;
  }
}
