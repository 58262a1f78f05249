import type { Compilable, CompiledQuery } from "kysely";
import type { Db, Session } from "./store.js";

class Slot {
  constructor(
    readonly name: string,
    readonly row: number = 0,
  ) {}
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

/** As `statement`, for several rows with the same keys. One query is kept for each number of rows, so bound that. */
export function batchInsert<Row extends object>(
  build: (db: Db, rows: Row[]) => Compilable,
): (session: Session, rows: readonly Row[]) => Promise<void> {
  const byCount = new Map<number, CompiledQuery>();
  return async ({ db }, rows) => {
    const slotsOf = (row: Row, index: number): Row =>
      Object.fromEntries(Object.keys(row).map((name) => [name, new Slot(name, index)])) as Row;
    const compiled = byCount.get(rows.length) ?? build(db, rows.map(slotsOf)).compile();
    byCount.set(rows.length, compiled);
    const parameters = compiled.parameters.map((it) =>
      it instanceof Slot ? rows[it.row]?.[it.name as keyof Row] : it,
    );
    await db.executeQuery({ ...compiled, parameters });
  };
}

/** The one row that a query is known to return. */
export function only<Row>(rows: Row[]): Row {
  if (!rows[0]) throw new Error("The store lacks a row that it must have");
  return rows[0];
}
