import { type Expression, sql } from "kysely";

/** Whether a column holds these words, in either case. No character of theirs is a wildcard. */
export function holds(column: string, words: string): Expression<boolean> {
  return sql`lower(${sql.ref(column)}) like lower(${`%${words.replace(/[\\%_]/g, "\\$&")}%`}) escape '\\'`;
}
