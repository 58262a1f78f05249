export interface Options {
  /** How long SQLite itself waits for another's lock, blocking the event loop. */
  waitMs: number;
  isReadOnly?: boolean;
}

export interface RunResult {
  changes: number;
  lastInsertRowid: number | bigint;
}

export interface Statement {
  /** Empty if it returns no rows. */
  columns: string[];
  run(parameters?: readonly unknown[]): RunResult;
  rows(parameters?: readonly unknown[]): unknown[][];
}

/** All that the store asks of a binding. Its errors are told apart by `failedWith`. */
export interface Connection {
  file: string;
  isOpen(): boolean;
  inTransaction(): boolean;
  exec(sql: string): void;
  prepare(sql: string): Statement;
  /** The file is let go once this resolves, or at once if nothing was prepared. */
  close(): Promise<void>;
}
