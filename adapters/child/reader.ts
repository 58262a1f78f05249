import { type ChildProcess, fork } from "node:child_process";
import { type Clock, SECOND } from "../../src/base/index.js";

export interface ChildLimits {
  seconds: number;
  heapMib: number;
}

interface GivenUp {
  reason: "time" | "stopped";
}

/** Reads one thing at a time in a process of its own, so that none can hold up a reply or use up the bridge's memory. */
export class ChildReader<Request extends object, Answer> {
  readonly #limits: ChildLimits;
  readonly #program: string;
  readonly #clock: Clock;
  #child: ChildProcess | undefined;

  /** `program` is a built script that answers each message with one. */
  constructor(program: string, clock: Clock, limits: ChildLimits) {
    this.#limits = limits;
    this.#program = program;
    this.#clock = clock;
  }

  async read(request: Request): Promise<Answer | GivenUp> {
    this.#child ??= fork(this.#program, {
      execArgv: [`--max-old-space-size=${this.#limits.heapMib}`],
      serialization: "advanced",
      stdio: "ignore",
    });
    const child = this.#child;
    let timer: unknown;
    const answer = await new Promise<Answer | GivenUp>((resolve) => {
      const giveUp = (reason: GivenUp["reason"]) => (): void => {
        resolve({ reason });
        if (this.#child === child) this.close();
      };
      timer = this.#clock.setTimeout(giveUp("time"), this.#limits.seconds * SECOND);
      for (const event of ["exit", "error"]) child.removeAllListeners(event).on(event, giveUp("stopped"));
      child.once("message", (it) => resolve(it as Answer)).send(request);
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
