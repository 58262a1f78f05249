export interface Serving {
  /** Takes no more keys, and resolves once those under way are done. */
  stop(): Promise<void>;
}

/** The doorbell. It carries keys only, and may lose any of them: the store says what is owed. */
export interface Queue {
  /** Never waits and never throws. Rings of a waiting key merge; a ring of a running key runs it once more, after. */
  ring(name: string, key: string): void;
  /** Runs keys in the order rung. `run` never rejects. */
  serve(name: string, concurrency: number, run: (key: string) => Promise<void>): Serving;
  close(): Promise<void>;
}
