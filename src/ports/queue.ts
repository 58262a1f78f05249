/** Whom work is for. A lower rank is served first. `known` is someone whom the persona has answered before. */
export const RANKS = { owner: 0, known: 1, stranger: 2 } as const;
export type Rank = (typeof RANKS)[keyof typeof RANKS];

export interface Serving {
  /** Takes no more keys, and resolves once those under way are done. */
  stop(): Promise<void>;
}

/** The doorbell. It carries keys only, and may lose any of them: the store says what is owed. */
export interface Queue {
  /** Never waits and never throws. Rings of a waiting key merge; a ring of a running key runs it once more, after. */
  ring(name: string, key: string, rank?: Rank): void;
  /** Runs keys by the best rank that they were rung with, and then in the order rung. `run` never rejects. */
  serve(name: string, concurrency: number, run: (key: string) => Promise<void>): Serving;
  close(): Promise<void>;
}
