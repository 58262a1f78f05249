type Write = (fields: Record<string, unknown>, message: string) => void;

/** The part of pino that we use. Log ids, counts and causes; never a secret or what someone wrote. */
export interface Log {
  debug: Write;
  info: Write;
  warn: Write;
  error: Write;
}
