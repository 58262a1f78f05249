import type { Compilable, CompiledQuery } from "kysely";
import type { Db, Session } from "./store.js";

class Slot {
  constructor(readonly name: string) {}
}

/**
 * A query that is built once, since building costs more than running. `build` is given placeholders in the shape of
 * the arguments, so it may pass them to Kysely but never look at them.
 */
export function statement<Args extends object, Row>(
  build: (db: Db, args: Args) => Compilable<Row>,
): (session: Session, args: Args) => Promise<Row[]> {
  const byShape = new Map<string, CompiledQuery<Row>>();
  return async ({ db }, args) => {
    const names = Object.keys(args);
    const shape = names.join();
    let compiled = byShape.get(shape);
    if (!compiled) {
      compiled = build(db, Object.fromEntries(names.map((name) => [name, new Slot(name)])) as Args).compile();
      byShape.set(shape, compiled);
    }
    const parameters = compiled.parameters.map((it) => (it instanceof Slot ? args[it.name as keyof Args] : it));
    return (await db.executeQuery<Row>({ ...compiled, parameters })).rows;
  };
}

/** The one row that a query is known to return. */
export function only<Row>(rows: Row[]): Row {
  if (!rows[0]) throw new Error("The store lacks a row that it must have");
  return rows[0];
}
